-- The operations of a formula, on the integers modulo a prime. There sums, products and quotients
-- are exact in any order, so two ways to compute a value must agree to the last digit. A function
-- such as exp only has to give the same for the same argument.

local arithmetic = {}

local PRIME = 2147483647

arithmetic.LOWEST, arithmetic.HIGHEST = 0, PRIME - 1

local function inverse(a)
  local result, exponent = 1, PRIME - 2
  while exponent > 0 do
    result = exponent & 1 == 1 and result * a % PRIME or result
    a, exponent = a * a % PRIME, exponent >> 1
  end
  return result
end

local function scramble(word, ...)
  local hash = 1
  for _, value in ipairs({ ... }) do
    hash = (hash * 48271 + value) % PRIME
  end
  for _, byte in ipairs({ word:byte(1, -1) }) do
    hash = (hash * hash + byte) % PRIME
  end
  return hash
end

function arithmetic.literal(number)
  if number ~= number or math.abs(number) == math.huge then
    return number > 0 and arithmetic.HIGHEST or arithmetic.LOWEST
  end
  local magnitude = math.tointeger(math.abs(number)) or scramble(("%a"):format(math.abs(number)))
  return (number < 0 and -magnitude or magnitude) % PRIME
end

local EXACT = {
  add = function(a, b) return a + b end,
  sub = function(a, b) return a - b end,
  neg = function(a) return -a end,
  mul = function(a, b) return a * b end,
  square = function(a) return a * a end,
  div = function(a, b) return a * inverse(b) end,
  fma = function(a, b, c) return a * b + c end,
  convert = function(a) return a end,
  where = function(test, a, b) return test ~= 0 and a or b end,
  minimum = math.min,
  maximum = math.max,
  count = function(a) return a ~= 0 end,
  isnan = function() return false end,
  lt = function(a, b) return a < b end,
  le = function(a, b) return a <= b end,
  gt = function(a, b) return a > b end,
  ge = function(a, b) return a >= b end,
  eq = function(a, b) return a == b end,
  ne = function(a, b) return a ~= b end,
  ["and"] = function(a, b) return a ~= 0 and b ~= 0 end,
  ["or"] = function(a, b) return a ~= 0 or b ~= 0 end,
  ["not"] = function(a) return a == 0 end,
}
EXACT.weigh, EXACT.share, EXACT.weighadd = EXACT.mul, EXACT.div, EXACT.fma
EXACT.checked = EXACT.convert

function arithmetic.apply(op, ...)
  if not EXACT[op] then
    return scramble(op, ...)
  end
  local value = EXACT[op](...)
  return type(value) == "boolean" and (value and 1 or 0) or value % PRIME
end

return arithmetic
