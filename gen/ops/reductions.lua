module { prefix = "vf" }

local FLOATS = { "float32", "float64" }
local SIGNED = { "int32", "int64", "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }

for _, nan in ipairs { "", "nan" } do
  local skipping = nan == "nan" and ", leaving out NaN." or "."

  op(nan .. "sum") {
    doc = "Sum over the axes" .. skipping,
    params = { "dtype? dtype" },
    dtypes = ALL,
    integers = "widen",
    kernel = "fold",
    header = "folds/sum.h",
    defines = { SKIP_NAN = nan == "nan", AVERAGE = false },
    extended_range = true,
  }

  op(nan .. "mean") {
    doc = "Arithmetic mean over the axes" .. skipping,
    params = { "dtype? dtype" },
    dtypes = FLOATS,
    kernel = "fold",
    header = "folds/sum.h",
    defines = { SKIP_NAN = nan == "nan", AVERAGE = true },
    extended_range = true,
  }
end

op "prod" {
  doc = "Product over the axes.",
  params = { "dtype? dtype" },
  dtypes = { "int64", "uint64", "float32", "float64" },
  integers = "widen",
  kernel = "fold",
  header = "folds/product.h",
  extended_range = true,
}

op "vecdot" {
  doc = "Sum of self * other over the axes. The two broadcast, and their product is never held.",
  params = { "tensor other" },
  dim_offset = 1,
  dtypes = { "int64", "uint64", "float32", "float64" },
  integers = "widen",
  kernel = "fold",
  header = "folds/dot.h",
  extended_range = true,
}

for name, what in pairs { all = "every", any = "any" } do
  op(name) {
    doc = "Whether " .. what .. " element over the axes is nonzero.",
    returns = { "bool result" },
    dtypes = SIGNED,
    kernel = "fold",
    header = "folds/nonzero.h",
    defines = { ALL = name == "all" },
  }
end

op "count_nonzero" {
  doc = "Number of nonzero elements over the axes.",
  keepdim_offset = false,
  returns = { "int64 result" },
  dtypes = SIGNED,
  kernel = "fold",
  header = "folds/nonzero.h",
  defines = { ALL = false },
}

for name, what in pairs { max = "largest", min = "smallest" } do
  op("a" .. name) {
    doc = "The " .. what .. " element over the axes. NaN wins.",
    dtypes = ALL,
    allow_empty = false,
    kernel = "fold",
    header = "folds/bounds.h",
    defines = { LOWER = name == "min", UPPER = name == "max" },
  }

  for _, arg in ipairs { "", "arg" } do
    op(arg .. name) {
      doc = arg == "" and "The " .. what .. " element along an axis, and its first index. NaN wins."
        or "The first index of the " .. what .. " element along an axis. NaN wins.",
      single_dim = true,
      returns = arg == "" and { "values", "int64 indices" } or { "int64 indices" },
      dtypes = ALL,
      allow_empty = false,
      kernel = "fold",
      header = "folds/extreme.h",
      defines = { LARGEST = name == "max", LAST = false, VALUES = arg == "" },
      indexed = true,
    }
  end
end

op "aminmax" {
  doc = "The smallest and the largest element over the axes, in one pass. NaN wins.",
  returns = { "min", "max" },
  dtypes = ALL,
  allow_empty = false,
  kernel = "fold",
  header = "folds/bounds.h",
  defines = { LOWER = true, UPPER = true },
}

for name, what in pairs { var = "Variance", std = "Standard deviation" } do
  op(name) {
    doc = what .. " over the axes. The squares are divided by their count less the correction.",
    params = { "float correction = 1" },
    keepdim_offset = 2,
    dtypes = FLOATS,
    kernel = "fold",
    header = "folds/variance.h",
    defines = { ROOT = name == "std" },
    extended_range = true,
  }
end

op "logsumexp" {
  doc = "Logarithm of the sum of the exponentials over the axes, without overflow.",
  dtypes = FLOATS,
  kernel = "fold",
  header = "folds/exponentials.h",
  defines = { SOFTMAX = false },
}
