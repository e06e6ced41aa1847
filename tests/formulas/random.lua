-- A module of random formulas. Each op's doc is its formula again in postfix, for evaluator.c, so
-- the two share neither a parser nor a graph. random.sh sets the next line.
local SEED, COUNT = 1, 24

module { prefix = "random" }

local state = SEED
local function random(count)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % count + 1
end

local function pick(words)
  local list = {}
  for word in words:gmatch("%S+") do
    list[#list + 1] = word
  end
  return list[random(#list)]
end

-- What any kernel has, and what only one of floats has besides.
local WORDS = {
  constant = { "0 1 2 3 k k flag", "0.5 1.5 0.25 2.0 s s" },
  unary = {
    "abs sign floor ceil round isnan isfinite",
    "sqrt rsqrt exp expm1 log log1p tanh tanh sigmoid sigmoid erf sin cos",
  },
  arithmetic = { "+ + - - * *", "/" },
  exponent = { "2 2 3", "0 1 5 0.5 -1 -2 -0.5 9 s" },
  reduction = { "sum sum sum prod amax amax amin argmax argmin any all", "mean mean mean" },
}

-- Lua's precedence. A call or a name has the highest.
local OR, AND, COMPARISON, SUM, PRODUCT, UNARY, POWER, ATOM = 1, 2, 3, 4, 5, 6, 7, 8
local PRECEDENCE = { ["or"] = OR, ["and"] = AND, ["^"] = POWER }
PRECEDENCE["+"], PRECEDENCE["-"], PRECEDENCE["*"], PRECEDENCE["/"] = SUM, SUM, PRODUCT, PRODUCT

local function atom(word)
  return { text = word, postfix = word, precedence = word:find("^%-") and UNARY or ATOM }
end

--- A term's text, with brackets only if it needs them.
local function operand(term, precedence)
  return term.precedence < precedence and "(" .. term.text .. ")" or term.text
end

local function infix(symbol, a, b)
  local own = PRECEDENCE[symbol] or COMPARISON
  local left = operand(a, (own == POWER or own == COMPARISON) and own + 1 or own)
  local right = operand(b, own == POWER and UNARY or own + 1)
  local postfix = ("%s %s %s"):format(a.postfix, b.postfix, symbol)
  return { text = ("%s %s %s"):format(left, symbol, right), postfix = postfix, precedence = own }
end

local function prefix(symbol, a)
  local postfix = a.postfix .. (symbol == "-" and " negate" or " not")
  return { text = symbol .. " " .. operand(a, UNARY), postfix = postfix, precedence = UNARY }
end

local function call(name, ...)
  local texts, postfix = {}, ""
  for index, argument in ipairs({ ... }) do
    texts[index], postfix = argument.text, postfix .. argument.postfix .. " "
  end
  local text = ("%s(%s)"):format(name, table.concat(texts, ", "))
  return { text = text, postfix = postfix .. name, precedence = ATOM }
end

--- `scope` has the names `per_element` and `per_lane`, and the flags `floats` and `has_lanes`.
local function word_of(scope, kind)
  return pick(WORDS[kind][1] .. " " .. (scope.floats and WORDS[kind][2] or ""))
end

local expression

local function condition(scope, depth, level)
  local choice = depth > 0 and random(8) or 8
  if choice == 1 then
    local a, b = condition(scope, depth - 1, level), condition(scope, depth - 1, level)
    return infix(pick("and or"), a, b)
  elseif choice <= 3 then
    return choice == 2 and prefix("not", condition(scope, depth - 1, level))
      or expression(scope, 0, level)
  end
  local a, b = expression(scope, depth - 1, level), expression(scope, depth - 1, level)
  return infix(pick("< <= > >= == ~="), a, b)
end

--- `level` is "per_lane" if the value must not depend on the element.
function expression(scope, depth, level)
  local function inner(inner_level)
    return expression(scope, depth - random(2), inner_level or level)
  end
  local choice = random(20)
  if depth <= 0 then
    local names = scope[choice <= 14 and level or "per_lane"]
    return atom(choice <= 16 and pick(names) or word_of(scope, "constant"))
  elseif scope.has_lanes and choice > (level == "per_lane" and 12 or 16) then
    return call(word_of(scope, "reduction"), inner("per_element"))
  end
  choice = random(16)
  if choice <= 7 then
    return infix(word_of(scope, "arithmetic"), inner(), inner())
  elseif choice <= 10 then
    return call(word_of(scope, "unary"), inner())
  elseif choice == 11 then
    return infix("^", inner(), atom(word_of(scope, "exponent")))
  elseif choice == 12 then
    return random(2) == 1 and prefix("-", inner()) or condition(scope, depth, level)
  elseif choice <= 14 then
    return call("where", condition(scope, depth - 1, level), inner(), inner())
  end
  local name = pick("minimum maximum minimum maximum clamp")
  return name == "clamp" and call(name, inner(), inner(), inner()) or call(name, inner(), inner())
end

local function formula_of(form, floats, returns)
  local scope = { floats = floats, has_lanes = form ~= "pointwise", per_lane = "u label" }
  scope.per_element = "self self self w w b mask" .. (scope.has_lanes and " index" or "")
  scope.per_lane = scope.per_lane .. (scope.has_lanes and " n" or "")
  local lines, postfix = {}, {}
  local function assign(name, level, term)
    lines[#lines + 1] = name .. " = " .. term.text
    postfix[#postfix + 1] = term.postfix .. " :" .. name
    scope[level] = scope[level] .. (" " .. name):rep(4)
  end
  for number = 1, 1 + random(3) do
    local level = pick("per_element per_lane")
    assign("v" .. number, level, expression(scope, 3, level))
  end
  for index, name in ipairs(returns) do
    local per_lane = form == "reduce" or (form == "map" and index == 2 and random(2) == 1)
    local level = per_lane and "per_lane" or "per_element"
    local a, b = expression(scope, 3, level), expression(scope, 2, level)
    assign(name, level, infix(pick("+ - *"), a, b))
  end
  return table.concat(lines, "\n"), table.concat(postfix, " ")
end

for number = 1, COUNT do
  local form = ({ "reduce", "map", "reduce", "map", "pointwise" })[number % 5 + 1]
  local dtype = ({ "float32", "float64", "float32", "float32", "float64", "int32" })[number % 6 + 1]
  local backward = number % 6 < 3
  -- A second result makes a second backward op to compile, so few of those with one have it.
  local returns = backward and number % 12 > 0 and { "first" } or { "first", "second" }
  local formula, postfix = formula_of(form, dtype ~= "int32", returns)
  local has_lanes = form ~= "pointwise"
  local description = {
    doc = postfix,
    formula = formula,
    dtypes = { dtype },
    backward = backward,
    returns = returns,
    params = {
      "tensor w",
      { "tensor? b", absent = 2 },
      { "tensor u", per_lane = has_lanes },
      { "tensor label", dtype = "int64", per_lane = has_lanes },
      { "tensor mask", dtype = "bool" },
      "int k",
      "float s",
      "bool flag",
    },
  }
  if has_lanes then
    description.reduce = form == "reduce"
  end
  local declare = has_lanes and op or pointwise
  declare(dtype .. (backward and "trained_" or "_") .. number)(description)
end
