module { prefix = "vf" }

local FLOATS = { "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }
local BINARY = { "tensor other" }

for name, what in pairs { add = "self + other", sub = "self - other", mul = "self * other" } do
  pointwise(name) {
    doc = what .. ", element by element. Integers wrap."
      .. (name == "sub" and "" or " Bools give whether that number is not 0."),
    params = BINARY,
    dtypes = ALL,
    allow_bool = name ~= "sub",
    header = "pointwise/arithmetic.h",
  }
end

pointwise "div" {
  doc = "self / other, element by element. Integers give float64.",
  params = BINARY,
  dtypes = FLOATS,
  header = "pointwise/arithmetic.h",
}

for name, what in pairs { neg = "The negative", abs = "The absolute value" } do
  pointwise(name) {
    doc = what .. " of each element. Integers wrap.",
    dtypes = ALL,
    allow_bool = name ~= "neg",
    header = "pointwise/arithmetic.h",
  }
end

pointwise "pow" {
  doc = [[self to the power of other, element by element. Integers wrap, and a negative power of one
    loses its fraction: it is 0 unless self is 1 or -1.]],
  params = BINARY,
  dtypes = ALL,
  header = "pointwise/power.h",
}

for name, what in pairs { maximum = "larger", minimum = "smaller" } do
  pointwise(name) {
    doc = "The " .. what .. " of self and other, element by element. NaN wins.",
    params = BINARY,
    dtypes = ALL,
    header = "pointwise/choices.h",
  }
end

pointwise "where" {
  doc = "The element of a where the condition holds, and that of b elsewhere.",
  self = { "tensor condition", dtype = "bool" },
  params = { "tensor a", "tensor b" },
  dtypes = ALL,
  header = "pointwise/choices.h",
}

for name, operator in pairs { eq = "==", ne = "!=", lt = "<", le = "<=", gt = ">", ge = ">=" } do
  pointwise(name) {
    doc = "Whether self " .. operator .. " other, element by element, in their promoted dtype.",
    params = BINARY,
    returns = { "bool result" },
    dtypes = ALL,
    header = "pointwise/comparisons.h",
  }
end

for name, what in pairs {
  exp = "exponential", log = "natural logarithm", sqrt = "square root", tanh = "hyperbolic tangent",
} do
  pointwise(name) {
    doc = "The " .. what .. " of each element. Integers give float64.",
    dtypes = FLOATS,
    header = "pointwise/elementary.h",
  }
end
