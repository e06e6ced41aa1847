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
    2147483648 9223372036854775807 9223372036854775808 -1 result grad]]),
  words([[abs sign sqrt rsqrt exp expm1 log log1p tanh sigmoid erf sin cos floor ceil round isnan
    isfinite sum mean prod amax amin argmax argmin any all - not]]),
  words("+ - * / ^ < <= > >= == ~= != and or"),
  words([[( ) , ; = -- # . .. 1e 2x ** % %s " \ é where minimum count decay add]]),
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

local function mutate(random, formula)
  local function pick(list)
    return list[random(#list)]
  end
  local tokens = {}
  for token in formula:gsub("[(),^]", " %0 "):gsub("\n", " \n "):gmatch("[^ ]+") do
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

  it("is compiled, or refused with located messages", function()
    local random, compiled = support.random(12), 0
    for _ = 1, RUNS do
      local word, fields = table.unpack(DECLARATIONS[random(#DECLARATIONS)])
      local formula = mutate(random, STARTS[random(#STARTS)])
      local source = ('%s "f" { doc = "d", %s, %s, formula = %q }'):format(
        word,
        fields,
        PARAMS:format(word == "op"),
        formula
      )
      local text = folder:mistakes(support.MODULE .. source)
      for line in text:gmatch("[^\n]+") do
        assert.matches('^ops%.lua:%d+: error: %a+ "f": in the formula, ', line, nil, nil, source)
      end
      compiled = compiled + (text == "" and 1 or 0)
    end
    assert(compiled > RUNS / 5 and compiled < RUNS * 4 / 5, compiled .. " were compiled")
  end)
end)
