-- Formulas that are mutated at random get code or located messages, and never an internal error.
-- VIEWFOLD_FUZZ_RUNS sets how many are tried, and VIEWFOLD_TEST_SEED gives others.

local model = require("viewfold.model")
local support = require("support")

local RUNS = tonumber(os.getenv("VIEWFOLD_FUZZ_RUNS") or "") or 500

local STARTS = {
  "mean = mean(self)\nr = rsqrt(mean((self - mean)^2) + eps)\nresult = sum(self * r * w)",
  "p = amax(self) -- shifts\nresult = log(sum(exp(self - p))) - sum((index == label) * self)",
  "a = where(mask and flag, self * k, -2)\nresult = prod(clamp(a, -1, n)) + argmin(abs(a))",
  "result = maximum(self, w)^3 * sign(floor(self)) - (not mask or self ~= k)",
  "any(self > 1) + all(isfinite(w)) * amin(index - label)",
}

local STARTS_WITH_AXES = {
  "s = sum(self * w, j)\np = exp(s - amax(s, i))\nresult = p / sum(p, i, where = mask)",
  "result = eps * result[i = i - 1, else k] + var(self[i = i - r, j = 0, else nan], r)",
  "a = b[i = i + 2, else 0] * w\nb = tanh(a + self)\nresult = mean(b[j = #j - 1 - j], j)",
  "a = mean(self, i, j, where = label == r and mask)\nresult = a[r = i % #r] + argmax(a, r)",
  "c = (c[i = i - 1, else 0] + label >> 1) & 7\nresult = sum(self[j = c * k // 2, else w], j)",
}

local function words(text)
  local list = {}
  for word in text:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

-- A word that takes the place of one of its own kind mostly leaves a formula that compiles.
local KINDS = {
  words([[self w mask label k eps flag n index inf nan pi 0 1 2 8 9 0.5 1e308 1e999 0x7f 16777217
    2147483648 9223372036854775807 9223372036854775808 -1 result grad i j r #i epsilon]]),
  words([[abs sign sqrt rsqrt exp expm1 log log1p tanh sigmoid erf sin cos floor ceil round isnan
    isfinite sum mean prod amax amin argmax argmin any all - not var int detach trunc
    lgamma isinf ~]]),
  words("+ - * / ^ < <= > >= == ~= != and or // % & | << >>"),
  words([[( ) [ ] , ; = -- # . .. 1e 2x ** %s " \ é where else minimum count decay add at]]),
}
table.insert(KINDS[4], "\n")

local KIND_OF = {}
for _, kind in ipairs(KINDS) do
  for _, word in ipairs(kind) do
    KIND_OF[word] = kind
  end
end

local PARAMS = [[params = { { "tensor? w", absent = 1 }, { "tensor mask", dtype = "bool" },
  { "tensor label", dtype = "int64", per_lane = %s }, "int k", "float? eps", "bool flag" }]]

local DECLARATIONS = {
  { "op", 'dtypes = { "float32" }, backward = true' },
  { "op", 'dtypes = { "float32" }, backward = true, reduce = false, extended_range = true' },
  { "op", 'dtypes = { "float64" }, reduce = false, returns = { "int64 result" }' },
  { "op", 'dtypes = { "int32", "uint64" }, reduce = false, returns = { "bool result" }' },
  { "pointwise", 'dtypes = { "float32" }, backward = true' },
}

local WITH_AXES = [[self = "tensor self[i, j]", axes = { r = "k" }, params = {
  { "tensor? w[j]", absent = 1 }, { "tensor mask[i]", dtype = "bool" },
  { "tensor label[i]", dtype = "int32" }, "int k", "float eps", "bool flag" }]]

local DECLARATIONS_WITH_AXES = {
  'dtypes = { "float32" }, returns = { "result[i, j, r]" }, backward = true',
  'dtypes = { "float64" }, returns = { "result[j, r, i]" }, backward = 2',
  'dtypes = { "float32" }, returns = { "int32 result[r, (i, j)]" }, extended_range = true',
  'dtypes = { "int32", "uint64" }, returns = { "result[i, r, j]" }',
}

local VIEW = [[self = "tensor self[i, j]", axes = { r = "k" }, params = { "int k" },
  returns = { "result[r, (i, j)]" }]]

local function mutate(random, formula)
  local function pick(list)
    return list[random(#list)]
  end
  local tokens = {}
  for token in formula:gsub("[][(),^]", " %0 "):gsub("\n", " \n "):gmatch("[^ ]+") do
    tokens[#tokens + 1] = token
  end
  for _ = 1, random(4) do
    local at, choice = random(#tokens), random(12)
    if choice == 1 then
      tokens[at] = ""
    elseif choice == 2 then
      table.insert(tokens, at, pick(pick(KINDS)))
    elseif choice == 3 then
      tokens[at] = pick(tokens) .. string.char(random(127))
    elseif choice <= 7 and KIND_OF[tokens[at]] == KINDS[1] then
      local inner = ("%s %s %s"):format(tokens[at], pick(KINDS[3]), pick(KINDS[1]))
      tokens[at] = ("%s(%s)"):format(pick(KINDS[2]), inner)
    elseif KIND_OF[tokens[at]] ~= KINDS[4] then
      tokens[at] = pick(KIND_OF[tokens[at]] or { tokens[at] })
    end
  end
  return table.concat(tokens, " ")
end

describe("a mutated formula", function()
  local folder = support.scratch(before_each, after_each)
  local check = folder.check
  function folder.check(paths)
    return model.build(check(paths))
  end

  --- `draw` gives the start of a declaration, and the formula to mutate. At least one in `share`
  --- must be compiled, and as many refused.
  local function fuzz(runs, share, draw)
    local random, compiled = support.random(12), 0
    for _ = 1, runs do
      local start, formula = draw(random)
      local source = ('%s, doc = "d", formula = %q }'):format(start, mutate(random, formula))
      local text = folder:mistakes(support.MODULE .. source)
      for line in text:gmatch("[^\n]+") do
        assert.matches('^ops%.lua:%d+: error: %a+ "f": in the formula, ', line, nil, nil, source)
      end
      compiled = compiled + (text == "" and 1 or 0)
    end
    assert(compiled > runs / share and runs - compiled > runs / share, compiled .. " were compiled")
  end

  it("is compiled, or refused with located messages", function()
    fuzz(RUNS, 5, function(random)
      local word, fields = table.unpack(DECLARATIONS[random(#DECLARATIONS)])
      local start = ('%s "f" { %s, %s'):format(word, fields, PARAMS:format(word == "op"))
      return start, STARTS[random(#STARTS)]
    end)
  end)

  it("is so too with named axes", function()
    fuzz(RUNS // 2, 8, function(random)
      local fields = DECLARATIONS_WITH_AXES[random(#DECLARATIONS_WITH_AXES)]
      local formula = STARTS_WITH_AXES[random(#STARTS_WITH_AXES)]
      return ('op "f" { %s, %s'):format(fields, WITH_AXES), formula
    end)
  end)

  it("is so too in a view", function()
    fuzz(RUNS // 4, 20, function()
      return 'view "f" { ' .. VIEW, "self[i = 2 * i + r * k - 1, j = #j - j]"
    end)
  end)
end)
