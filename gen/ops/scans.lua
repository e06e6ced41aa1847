module { prefix = "vf" }

local FLOATS = { "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }

--- Adds what the ops of this file share: a fold along one axis that keeps the input's shape.
local function along_an_axis(description)
  description.single_dim = true
  description.dim_default = "required"
  description.reduce = false
  description.kernel = "fold"
  return description
end

op "cumsum" (along_an_axis {
  doc = "Running sum along an axis.",
  params = { "dtype? dtype" },
  dtypes = ALL,
  integers = "widen",
  inplace = true,
  scan = true,
  wide = true,
  header = "folds/sum.h",
  defines = { SKIP_NAN = false, AVERAGE = false },
})

op "cumprod" (along_an_axis {
  doc = "Running product along an axis.",
  params = { "dtype? dtype" },
  dtypes = { "int64", "uint64", "float32", "float64" },
  integers = "widen",
  inplace = true,
  scan = true,
  wide = true,
  header = "folds/product.h",
})

for name, what in pairs { cummax = "largest", cummin = "smallest" } do
  op(name)(along_an_axis {
    doc = "The " .. what .. " element so far along an axis, and its last index. NaN wins.",
    returns = { "values", "int64 indices" },
    dtypes = ALL,
    scan = true,
    indexed = true,
    header = "folds/extreme.h",
    defines = { LARGEST = name == "cummax", LAST = true, VALUES = true },
  })
end

op "logcumsumexp" (along_an_axis {
  doc = "Logarithm of the running sum of the exponentials along an axis, without overflow.",
  dtypes = FLOATS,
  scan = true,
  wide = true,
  header = "folds/exponentials.h",
  defines = { SOFTMAX = false },
})

op "softmax" (along_an_axis {
  doc = "The exponentials along an axis, scaled to a sum of 1.",
  params = { "dtype? dtype" },
  dtypes = FLOATS,
  header = "folds/exponentials.h",
  defines = { SOFTMAX = true },
})
