module { prefix = "vf" }

local FLOATS = { "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }
local SIGNED = { "int32", "int64", "float32", "float64" }
local BINARY = { "tensor other" }
local BOOL = { "bool result" }

for name, formula in pairs { add = "self + other", sub = "self - other", mul = "self * other" } do
  pointwise(name) {
    doc = formula .. ", element by element. Integers wrap."
      .. (name == "sub" and "" or " Bools give whether that number is not 0."),
    params = BINARY,
    dtypes = ALL,
    allow_bool = name ~= "sub",
    formula = formula,
  }
end

pointwise "div" {
  doc = "self / other, element by element. Integers give float64.",
  params = BINARY,
  dtypes = FLOATS,
  formula = "self / other",
}

for name, what in pairs { neg = "The negative", abs = "The absolute value" } do
  pointwise(name) {
    doc = what .. " of each element. Integers wrap.",
    dtypes = ALL,
    allow_bool = name ~= "neg",
    formula = name == "neg" and "-self" or "abs(self)",
  }
end

pointwise "pow" {
  doc = [[self to the power of other, element by element. Integers wrap, and a negative power of one
    loses its fraction: it is 0 unless self is 1 or -1.]],
  params = BINARY,
  dtypes = ALL,
  formula = "self ^ other",
}

for name, what in pairs { maximum = "larger", minimum = "smaller" } do
  pointwise(name) {
    doc = "The " .. what .. " of self and other, element by element. NaN wins.",
    params = BINARY,
    dtypes = ALL,
    formula = name .. "(self, other)",
  }
end

pointwise "where" {
  doc = "The element of a where the condition holds, and that of b elsewhere.",
  self = { "tensor condition", dtype = "bool" },
  params = { "tensor a", "tensor b" },
  dtypes = ALL,
  formula = "where(condition, a, b)",
}

for name, operator in pairs { eq = "==", ne = "!=", lt = "<", le = "<=", gt = ">", ge = ">=" } do
  pointwise(name) {
    doc = "Whether self " .. operator .. " other, element by element, in their promoted dtype. "
      .. "Integers are compared exactly.",
    params = BINARY,
    returns = BOOL,
    dtypes = ALL,
    formula = "self " .. operator .. " other",
  }
end

for name, what in pairs {
  exp = "exponential", expm1 = "exponential less 1", log = "natural logarithm",
  log1p = "natural logarithm of 1 more than the value", sqrt = "square root",
  rsqrt = "reciprocal square root", tanh = "hyperbolic tangent", sigmoid = "logistic function",
  erf = "error function", sin = "sine", cos = "cosine",
} do
  pointwise(name) {
    doc = "The " .. what .. " of each element. Integers give float64.",
    dtypes = FLOATS,
    formula = name .. "(self)",
  }
end

for name, doc in pairs {
  floor = "Each element, rounded down to a whole number.",
  ceil = "Each element, rounded up to a whole number.",
  round = "Each element, rounded to the nearest whole number. A tie goes to the even one.",
  sign = "1 for each element above 0, -1 for each below, and 0 for any other.",
} do
  pointwise(name) { doc = doc, dtypes = ALL, formula = name .. "(self)" }
end

pointwise "clamp" {
  doc = "Each element, raised to min and then lowered to max. NaN wins.",
  params = { { "tensor? min", absent = -math.huge }, { "tensor? max", absent = math.huge } },
  dtypes = ALL,
  formula = "clamp(self, min, max)",
}

for name, what in pairs { isnan = "NaN", isfinite = "neither infinite nor NaN" } do
  pointwise(name) {
    doc = "Whether each element is " .. what .. ".",
    returns = BOOL,
    dtypes = FLOATS,
    formula = name .. "(self)",
  }
end

for word, what in pairs { ["and"] = "both self and other are", ["or"] = "self or other is" } do
  pointwise("logical_" .. word) {
    doc = "Whether " .. what .. " nonzero, element by element.",
    params = BINARY,
    returns = BOOL,
    dtypes = SIGNED,
    formula = "self " .. word .. " other",
  }
end

pointwise "logical_not" {
  doc = "Whether each element is 0.",
  returns = BOOL,
  dtypes = SIGNED,
  formula = "not self",
}
