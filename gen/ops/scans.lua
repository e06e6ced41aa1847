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
})

op "softmax" {
  doc = "The exponentials along an axis, scaled to a sum of 1.",
  params = { "dtype? dtype" },
  single_dim = true,
  dim_default = "required",
  reduce = false,
  allow_empty = true,
  dtypes = FLOATS,
  formula = [[
    weight = exp(self - amax(self))
    result = weight * (1 / sum(weight))
  ]],
}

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

local function moving(name, what, statistic, ...)
  op("move_" .. name) {
    doc = "The " .. what .. [[ each element and the window - 1 before it along an axis, leaving out
      NaN. It is NaN if fewer than min_count are left, and a min_count of 0 stands for window.]],
    params = { { "int window", min = 1 }, { "int min_count = 0", min = 0 }, ... },
    single_dim = true,
    dim_offset = 2,
    dim_default = -1,
    reduce = false,
    axes = { k = "window" },
    dtypes = FLOATS,
    extended_range = true,
    formula = [[
      x = self[index - k, else nan]
      present = not isnan(x)
      count = sum(present, k)
      result = where(count >= where(min_count == 0, window, min_count), ]] .. statistic .. ", nan)",
  }
end

moving("sum", "sum of", "sum(x, k, where = present)")
moving("mean", "mean of", "mean(x, k, where = present)")
moving("min", "smallest of", "amin(x, k, where = present)")
moving("max", "largest of", "amax(x, k, where = present)")
moving("var", "variance of",
  "var(x, k, where = present) * (count / maximum(count - correction, 0))",
  "float correction = 0")

op "push" {
  doc = [[Replaces each NaN along an axis by the latest number before it, unless that is more than
    limit places back. A limit of -1 is none.]],
  params = { { "int limit = -1", min = -1 } },
  single_dim = true,
  dim_offset = 1,
  dim_default = -1,
  reduce = false,
  dtypes = FLOATS,
  formula = [[
    latest = where(isnan(self), latest[index - 1, else nan], self)
    seen = where(isnan(self), seen[index - 1, else 0], index)
    result = where(limit < 0 or index - seen <= limit, latest, nan)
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
