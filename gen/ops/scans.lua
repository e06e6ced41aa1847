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
  header = "folds/running_sum.h",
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
  defines = { SPLITS = false },
})

for name, what in pairs { cummax = "largest", cummin = "smallest" } do
  op(name)(along_an_axis {
    doc = "The " .. what .. " element so far along an axis, and its last index. NaN wins.",
    returns = { "values", "int64 indices" },
    dtypes = ALL,
    scan = true,
    indexed = true,
    regroups = true,
    header = "folds/running_extreme.h",
    defines = { LARGEST = name == "cummax" },
  })
end

op "logcumsumexp" (along_an_axis {
  doc = "Logarithm of the running sum of the exponentials along an axis, without overflow.",
  dtypes = FLOATS,
  scan = true,
  wide = true,
  regroups = true, -- Its terms are positive, so none cancel.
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

op "log_softmax" {
  doc = "The logarithm of softmax along an axis, without overflow.",
  params = { "dtype? dtype" },
  single_dim = true,
  dim_default = "required",
  reduce = false,
  allow_empty = true,
  dtypes = FLOATS,
  formula = [[
    shifted = self - amax(self)
    result = shifted - log(sum(exp(shifted)))
  ]],
}

local WEIGHT, BIAS = { "tensor? weight", absent = 1 }, { "tensor? bias", absent = 0 }

op "rms_norm" {
  doc = [[Scales each lane to a root mean square of 1, and then by weight. Without eps, it is the
    spacing of the arithmetic's numbers at 1.]],
  params = { WEIGHT, "float? eps" },
  dim_default = -1,
  reduce = false,
  dtypes = FLOATS,
  extended_range = true,
  formula = "self * rsqrt(mean(self^2) + where(isnan(eps), epsilon, eps)) * weight",
}

op "layer_norm" {
  doc = "Scales each lane to mean 0 and variance 1, and then by weight and bias.",
  params = { WEIGHT, BIAS, "float eps = 1e-5" },
  dim_default = -1,
  reduce = false,
  dtypes = FLOATS,
  extended_range = true,
  formula = "(self - mean(self)) * rsqrt(var(self) + eps) * weight + bias",
}
