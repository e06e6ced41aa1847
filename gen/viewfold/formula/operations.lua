-- The operations of a formula: the types, the cost and the derivative of each.
--
-- A derivative must keep its relative accuracy in the tails, so none subtracts a value from a
-- number that it tends to.

local tables = require("viewfold.support.tables")

local operations = {}

---@class Operation
---@field arity integer
---@field takes "numbers"|"exact"|"masks" with "exact", integers stay integers if all arguments are
---@field gives "mask"|"integer"|nil by default it gives what it takes
---@field wants_integers "if it can"|"always"|nil a product among its arguments is made exact, and
--- with "always" no float will do
---@field real boolean? it has no meaning in a kernel of integers
---@field cost integer roughly, in vector instructions
---@field derivative string[]? what flows back to each argument; nil if nothing does
---@field beside_constants string? the first of those, if no other argument changes within a call
---@field differentiated_again string? the first of those, if its own derivative is wanted
---@field reduces boolean?
---@field needs_elements boolean? it has no value for an empty lane
---@field hidden boolean? a formula cannot call it by name

---@param arity integer
---@param cost integer
---@param ... string derivatives: a, b and c are the arguments, y is the value and g its gradient
---@return Operation
local function exact(arity, cost, ...)
  return { arity = arity, takes = "exact", cost = cost, derivative = ... and { ... } }
end

---@param arity integer
---@param cost integer
---@param ... string
---@return Operation
local function real(arity, cost, ...)
  local derivative = ... and { ... }
  return { arity = arity, takes = "numbers", real = true, cost = cost, derivative = derivative }
end

---@param arity integer
---@param takes "numbers"|"exact"|"masks"
---@return Operation
local function test(arity, takes)
  return { arity = arity, takes = takes, gives = "mask", cost = 1 }
end

---@param operation Operation
---@param fields table
---@return Operation
local function with(operation, fields)
  for name, value in pairs(fields) do
    operation[name] = value
  end
  return operation
end

local HIDDEN, REDUCES = { hidden = true }, { reduces = true }
local EXTREME = { reduces = true, needs_elements = true }
local OF_NUMBERS, GIVES_POSITION = { takes = "numbers" }, { gives = "integer" }
local DIVIDES = { hidden = true, wants_integers = "if it can" }
local ON_BITS = { hidden = true, wants_integers = "always" }

-- A tie shares the gradient equally, and NaN passes it on.
local TO_LARGER = "where(a == b, g / 2, where(%s, 0, g))"
local TO_EXTREMES = "where(a == y, g / sum(a == y), where(isnan(y), g * y, 0))"

-- As in PyTorch, an element at a bound shares the gradient with it. At a constant it gets none.
local TO_CLAMPED = "where(a < b or a > c, 0, where((a == b or a == c) and b < c, g / 2, g))"
local TO_LOW = "where(a < b and b <= c, g, where(a == b and b < c, g / 2, 0))"
local TO_HIGH = "where(a > c or b > c, g, where(a == c and b < c, g / 2, 0))"
local TO_STRICTLY_WITHIN = "where(a > b and a < c, g, 0)"

local TO_BASE = "g * b * a^(b - 1)"

-- Where the power is constant, this gives 0 and not 1 times the logarithm of 0.
local TO_EXPONENT = "where(a == 0 and b >= 0, 0, g * y * log(a))"

-- Both slopes are even, and 1 - low cannot cancel, since low is at most a half.
local SIGMOID_SLOPE = "low = sigmoid(-abs(a))  result = g * (low * (1 - low))"
local TANH_SLOPE = "low = sigmoid(-2 * abs(a))  result = g * (4 * low * (1 - low))"

local BELL = "g * 1.1283791670955126 * exp(-a^2)" -- 2 / sqrt(pi)

-- The product of the other elements, without dividing by a zero.
local OTHER_FACTORS = [[
  others = prod(where(a == 0, 1, a))
  zeros = sum(a == 0)
  result = g * where(a == 0, where(zeros == 1, others, 0), where(zeros == 0, others / a, 0))
]]

-- The same, written so that its own derivative is right at the zeros. `nothing` is their sum.
local OTHER_FACTORS_WITH_SLOPES = [[
  others = prod(where(a == 0, 1, a))
  zeros = sum(a == 0)
  nothing = sum(where(a == 0, a, 0))
  at_zero = where(zeros == 1, others, where(zeros == 2, others * (nothing - a), 0))
  elsewhere = where(zeros == 0, others / a, where(zeros == 1, others / a * nothing, 0))
  result = g * where(a == 0, at_zero, elsewhere)
]]

---@type table<string, Operation>
operations.by_name = {
  add = with(exact(2, 1, "g", "g"), HIDDEN),
  sub = with(exact(2, 1, "g", "-g"), HIDDEN),
  neg = with(exact(1, 1, "-g"), HIDDEN),
  mul = with(exact(2, 1, "g * b", "g * a"), HIDDEN),
  div = with(real(2, 4, "g / b", "-g * y / b"), HIDDEN),
  square = with(with(exact(1, 1, "2 * g * a"), OF_NUMBERS), HIDDEN),
  pow = with(exact(2, 60, TO_BASE, TO_EXPONENT), { takes = "numbers", hidden = true }),
  floordiv = with(exact(2, 20), DIVIDES),
  mod = with(exact(2, 20, "g", "-g * (a // b)"), DIVIDES),
  band = with(exact(2, 1), ON_BITS),
  bor = with(exact(2, 1), ON_BITS),
  bxor = with(exact(2, 1), ON_BITS),
  bnot = with(exact(1, 1), ON_BITS),
  shl = with(exact(2, 2), ON_BITS),
  shr = with(exact(2, 2), ON_BITS),

  abs = exact(1, 1, "g * sign(a)"),
  sign = exact(1, 4),
  sqrt = real(1, 6, "g / (2 * y)"),
  rsqrt = real(1, 10, "-0.5 * g * y / a"),
  exp = real(1, 18, "g * y"),
  expm1 = real(1, 24, "g * exp(a)"),
  exp2 = real(1, 18, "g * y * 0.6931471805599453"),
  log = real(1, 28, "g / a"),
  log2 = real(1, 30, "g / a * 1.4426950408889634"),
  log1p = real(1, 34, "g / (1 + a)"),
  tanh = real(1, 30, TANH_SLOPE),
  sigmoid = real(1, 24, SIGMOID_SLOPE),
  erf = real(1, 36, BELL),
  erfc = real(1, 60, "-" .. BELL),
  lgamma = real(1, 200, "g * digamma(a)"),
  sin = real(1, 32, "g * cos(a)"),
  cos = real(1, 32, "-g * sin(a)"),
  tan = real(1, 60, "g * (1 + y^2)"),
  atan2 = real(2, 50, "g * b / (a^2 + b^2)", "-g * a / (a^2 + b^2)"),
  floor = exact(1, 1),
  trunc = exact(1, 1),
  ceil = exact(1, 1),
  round = exact(1, 1),
  minimum = exact(2, 3, TO_LARGER:format("a > b"), TO_LARGER:format("b > a")),
  maximum = exact(2, 3, TO_LARGER:format("a < b"), TO_LARGER:format("b < a")),
  clamp = with(exact(3, 6, TO_CLAMPED, TO_LOW, TO_HIGH), { beside_constants = TO_STRICTLY_WITHIN }),
  -- Its gradient is more than a formula can say: see gradient.lua.
  where = exact(3, 3),
  detach = exact(1, 0),
  int = with(with(exact(1, 6), OF_NUMBERS), { gives = "integer", wants_integers = "if it can" }),

  isnan = test(1, "numbers"),
  isinf = test(1, "numbers"),
  isfinite = test(1, "numbers"),
  lt = with(test(2, "exact"), HIDDEN),
  le = with(test(2, "exact"), HIDDEN),
  gt = with(test(2, "exact"), HIDDEN),
  ge = with(test(2, "exact"), HIDDEN),
  eq = with(test(2, "exact"), HIDDEN),
  ne = with(test(2, "exact"), HIDDEN),
  ["and"] = with(test(2, "masks"), HIDDEN),
  ["or"] = with(test(2, "masks"), HIDDEN),
  ["not"] = with(test(1, "masks"), HIDDEN),

  sum = with(exact(1, 1, "g"), REDUCES),
  mean = with(real(1, 1), REDUCES), -- becomes sum(a) / n
  var = with(real(1, 1), REDUCES), -- becomes squares(a) / n
  prod = with(
    with(exact(1, 1, OTHER_FACTORS), OF_NUMBERS),
    { reduces = true, differentiated_again = OTHER_FACTORS_WITH_SLOPES }
  ),
  amax = with(exact(1, 3, TO_EXTREMES), EXTREME),
  amin = with(exact(1, 3, TO_EXTREMES), EXTREME),
  argmax = with(with(exact(1, 9), GIVES_POSITION), EXTREME),
  argmin = with(with(exact(1, 9), GIVES_POSITION), EXTREME),
  any = with(test(1, "masks"), REDUCES),
  all = with(test(1, "masks"), REDUCES),

  -- These the compiler adds itself.
  at = with(exact(2, 2), HIDDEN), -- a subscript, whose gradient is in gradient.lua
  digamma = with(real(1, 200, "g * trigamma(a)"), HIDDEN),
  trigamma = with(real(1, 200), HIDDEN),
  count = with(exact(1, 1), HIDDEN), -- from a mask to 0 or 1
  convert = with(exact(1, 1), HIDDEN), -- from an integer to a number
  decay = with(real(1, 10, "g * y"), HIDDEN), -- a quicker exp, of what is known to be at most 0
  quickerf = with(real(1, 22, BELL), HIDDEN), -- an erf that is only added to 1
  weigh = with(real(2, 1, "g * b", "g * a"), HIDDEN), -- a * b, but 0 if either is 0
  share = with(real(2, 4, "g / b", "-g * y / b"), HIDDEN), -- a / b, but 0 if a is 0
  fma = with(exact(3, 1), HIDDEN), -- a * b + c, rounded once where the processor can
  weighadd = with(real(3, 1), HIDDEN), -- the same for weigh
  checked = with(real(1, 2), HIDDEN), -- a gradient, which a NaN sends to a wider kernel
  ends = with(exact(3, 4), HIDDEN), -- a, with the ends of a kernel of integers moved to b and c

  -- One pass finds the sum of the squared deviations, and the mean as origin + offset.
  squares = with(with(real(1, 5, "2 * g * (a - mean(a))"), REDUCES), HIDDEN),
  origin = with(with(real(1, 1), REDUCES), HIDDEN),
  offset = with(with(real(1, 1), REDUCES), HIDDEN),
  tally = with(with(real(1, 1), REDUCES), HIDDEN),

  -- For the gradients of windows. The first is the sum of b where a is largest. The others are the
  -- a beside the largest |b|, and the sum of b * (a - that).
  tied = with(with(real(2, 4), REDUCES), HIDDEN),
  pivot = with(with(real(2, 8), REDUCES), HIDDEN),
  moment = with(with(real(2, 8), REDUCES), HIDDEN),
}

--- What a product and a quotient are in a gradient. There 0 times anything is 0, even infinity or
--- NaN: a value that has no weight in the result gets no gradient, however steep its slope.
operations.in_derived_gradient = { mul = "weigh", div = "share" }

--- In a gradient that a user wrote, 0 / 0 stays NaN: it shows a case that the formula has missed.
operations.in_written_gradient = { mul = "weigh" }

--- The reductions that come from one state, if they have the same arguments.
operations.families =
  { squares = "moments", origin = "moments", offset = "moments", pivot = "lever", moment = "lever" }

operations.commutative = tables.set("add mul weigh")

--- The operations whose low bits depend only on the low bits of their arguments. In a kernel of
--- integers, an argument that has wrapped does not change their result.
operations.wrapping = tables.set("add sub mul neg square sum prod where ends at band bor bxor bnot")

operations.comparisons = tables.set("lt le gt ge eq ne")

--- The operations of the operators, by their number of arguments.
operations.of_operator = {
  { ["-"] = "neg", ["not"] = "not", ["~"] = "bnot" },
  {
    ["+"] = "add",
    ["-"] = "sub",
    ["*"] = "mul",
    ["/"] = "div",
    ["^"] = "pow",
    ["//"] = "floordiv",
    ["%"] = "mod",
    ["&"] = "band",
    ["|"] = "bor",
    ["~"] = "bxor",
    ["<<"] = "shl",
    [">>"] = "shr",
    ["<"] = "lt",
    ["<="] = "le",
    [">"] = "gt",
    [">="] = "ge",
    ["=="] = "eq",
    ["~="] = "ne",
    ["and"] = "and",
    ["or"] = "or",
  },
}

operations.constants = { inf = math.huge, nan = 0 / 0, pi = math.pi }

return operations
