-- Each function and operator of formulas: on vectors, on what is uniform, and on parameters alone.
module { prefix = "each" }

local count = 0

--- The forms take their arguments from `a` and `b`. One op has a result for each of a few forms.
local function declare(dtypes, forms, a, b, fields)
  local arguments = { a = "(" .. a .. ")", b = "(" .. b .. ")" }
  for first = 1, #forms, 7 do
    local description = { doc = "A test.", dtypes = dtypes, returns = {}, formula = "" }
    description.params = { "tensor other", "float s", "int k" }
    for index = first, math.min(first + 6, #forms) do
      local value = forms[index]:gsub("%f[%w][ab]%f[%W]", arguments)
      table.insert(description.returns, "r" .. index)
      description.formula = ("%s r%d = self * 0 + (%s)\n"):format(description.formula, index, value)
    end
    for name, value in pairs(fields or {}) do
      description[name] = value
    end
    count = count + 1
    description.reduce = false
    op("op" .. count)(description)
  end
end

local function split(text)
  local forms = {}
  for form in text:gmatch("%s*([^;]*[^;%s])") do
    forms[#forms + 1] = form
  end
  return forms
end

local ON_ANY = split([[
  a // b; a % b; abs(a); sign(a); floor(a); ceil(a); round(a); trunc(a); minimum(a, b);
  maximum(a, b); clamp(a, b, 1); where(a < b, a, -b); a * a - b; not (a == b or a > 1);
  abs(a)^abs(b)
]])
local ON_FLOATS = split([[
  sqrt(a); rsqrt(a); exp(a); exp(a * 44) * 1e-38; expm1(a); exp2(a); log(a); log2(a); log1p(a);
  tanh(a); sigmoid(a); erf(a); 1 + erf(a); erfc(a); lgamma(a); sin(a); cos(a); tan(a);
  atan2(a, b); int(a * 3); isnan(a / b); isinf(a / b); isfinite(a / b); a + epsilon * 1e6
]])
local ON_BITS = split("a & b; a | b; a ~ b; ~a; a << b; a >> b")

local FLOATS, INTEGERS = { "float32", "float64" }, { "int32", "int64", "uint32", "uint64" }

declare(FLOATS, ON_FLOATS, "self", "other")
declare(FLOATS, ON_ANY, "self", "other")
declare(INTEGERS, ON_ANY, "self", "other")
declare(INTEGERS, ON_BITS, "self", "other")
declare({ "float32" }, ON_FLOATS, "s", "k + 0.5")
declare({ "float32" }, ON_ANY, "s", "s - 1")
declare({ "float32" }, ON_BITS, "index - 3", "k")
declare({ "float32" }, ON_BITS, "k - 3", "k")
declare({ "float32" }, split("a // b; a % b"), "index - 3", "k")
declare(FLOATS, { "lgamma(abs(a) + 0.1) * tanh(b) / (3 + b)" }, "self", "other", { backward = 2 })
