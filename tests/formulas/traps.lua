-- Formulas as users write them, for the inputs on which plain arithmetic goes wrong.
module { prefix = "trap" }

local function described(description)
  description.doc, description.dtypes = "A test.", description.dtypes or { "float32" }
  return description
end

local function over_lanes(name, description)
  description.dim_offset = #(description.params or {})
  op(name)(described(description))
end

local function each_element(name, description)
  pointwise(name)(described(description))
end

local FLOATS = { "float32", "float64" }

over_lanes("hypot", {
  dtypes = FLOATS,
  backward = true,
  formula = "top = amax(abs(self))  result = top * sqrt(sum((self / top)^2))",
})
over_lanes("best", {
  params = { "tensor gain", "tensor offset", "bool amplify" },
  backward = true,
  formula = "amax(where(amplify, self * gain, self) + offset)",
})
over_lanes("unit", {
  reduce = false,
  backward = true,
  formula = "self / maximum(sqrt(sum(self^2)), 0.25)",
})
over_lanes("tempered", {
  params = { { "tensor heat", per_lane = true } },
  allow_empty = true,
  backward = true,
  formula = "mean(exp(self * heat))",
})
each_element("logistic", { backward = true, formula = "1 / (1 + exp(-self))" })

over_lanes("inner", {
  params = { "tensor other" },
  returns = { "float32 result" },
  formula = "sum(self * other)",
})
each_element("decayed", {
  params = { "float rate", "int steps" },
  formula = "self / (1 - rate^steps)",
})
each_element("scaled", {
  params = { { "tensor? factor", absent = 0.5 } },
  dtypes = { "int32", "float64" },
  formula = "self * factor",
})
each_element("shifted", {
  params = { { "tensor? by", dtype = "int64", absent = 1 << 40 } },
  returns = { "int64 result" },
  formula = "by + (self > 0)",
})
over_lanes("squares", { reduce = false, returns = { "int64 result" }, formula = "index * index" })
over_lanes("finds", {
  params = { "int step", "int wanted" },
  returns = { "bool result" },
  formula = "any(index * step == wanted)",
})
over_lanes("where_largest", { formula = "argmax(self)" })
over_lanes("where_least", { returns = { "int8 result" }, formula = "argmin(self)" })
over_lanes("count", { dtypes = { "int32" }, formula = "sum(self ~= 0)" })

local MASK = { { "tensor mask", dtype = "bool" } }
each_element("blanked", {
  params = MASK,
  dtypes = { "int32" },
  formula = "where(mask, -inf, where(self == 0, inf, self))",
})
each_element("blanked_wide", {
  params = MASK,
  dtypes = { "int32" },
  returns = { "int64 result" },
  formula = "where(mask, -inf, self)",
})
each_element("exceeds", {
  params = { "int limit" },
  dtypes = { "int32", "uint32" },
  returns = { "bool result" },
  formula = "self > limit",
})
each_element("raised", {
  params = { "int least" },
  dtypes = { "uint64" },
  formula = "maximum(self, least)",
})
each_element("wraps", { dtypes = { "int32" }, formula = "self + 1 < self" })

over_lanes("spread", { formula = "var(self) + epsilon" })

-- These keep costly values. The first has a result to keep them in, and the second has not.
local ODDS = "odds = exp(3 * tanh(self) - amax(3 * tanh(self)))\n"
over_lanes("capped", {
  reduce = false,
  inplace = true,
  formula = ODDS .. "result = odds / sum(odds)",
})
over_lanes("capped_peak", { formula = ODDS .. "result = amax(odds / sum(odds))" })

over_lanes("ramp", { backward = true, formula = "sum(self * index / n)" })
each_element("clamped", { backward = true, formula = "clamp(self, 0, 6)" })

each_element("divided", {
  params = { "tensor other" },
  dtypes = { "int32", "int64", "float32" },
  returns = { "quotient", "rest" },
  formula = "quotient = self // other  rest = self % other",
})
each_element("moved_bits", {
  params = { "tensor count" },
  dtypes = { "int32", "int64" },
  returns = { "left", "right" },
  formula = "left = self << count  right = self >> count",
})
each_element("packed", {
  returns = { "int64 whole", "int64 bits" },
  formula = "whole = int(self)  bits = 2 | whole << 1 + 1 & ~4 ~ 17 // 2 % 9 * (whole <= 0)",
})
each_element("functions", {
  returns = { "power", "exponent", "tail", "tangent", "angle", "factorial" },
  formula = [[
    power = exp2(self)  exponent = log2(self)  tail = erfc(self)  tangent = tan(self)
    angle = atan2(self, -self * self)  factorial = lgamma(self)
  ]],
})
over_lanes("powers", {
  reduce = false,
  extended_range = true,
  backward = true,
  formula = "where(isinf(self), 0, log2(exp2(self)) - detach(self - trunc(self)))",
})
