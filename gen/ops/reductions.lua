module { prefix = "vf" }

local FLOATS = { "float32", "float64" }
local SIGNED = { "int32", "int64", "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }

for _, nan in ipairs { "", "nan" } do
  local skipping = nan == "nan" and ", leaving out NaN." or "."
  local sum = nan == "nan" and "sum(where(isnan(self), 0, self))" or "sum(self)"

  op(nan .. "sum") {
    doc = "Sum over the axes" .. skipping,
    params = { "dtype? dtype" },
    dtypes = ALL,
    integers = "widen",
    extended_range = true,
    formula = sum,
  }

  op(nan .. "mean") {
    doc = "Arithmetic mean over the axes" .. skipping,
    params = { "dtype? dtype" },
    dtypes = FLOATS,
    extended_range = true,
    formula = nan == "nan" and sum .. " / (n - sum(isnan(self)))" or "mean(self)",
  }
end

op "prod" {
  doc = "Product over the axes.",
  params = { "dtype? dtype" },
  dtypes = { "int64", "uint64", "float32", "float64" },
  integers = "widen",
  kernel = "fold",
  header = "folds/product.h",
  defines = { SPLITS = true },
}

op "vecdot" {
  doc = "Sum of self * other over the axes. The two broadcast, and their product is never held.",
  params = { "tensor other" },
  dim_offset = 1,
  dtypes = { "int64", "uint64", "float32", "float64" },
  integers = "widen",
  extended_range = true,
  formula = "sum(self * other)",
}

op "matmul" {
  doc = [[The product of two matrices, which are the last two axes. The axes before them broadcast.
    Integers wrap.]],
  self = "tensor self[i, k]",
  params = { "tensor other[k, j]" },
  returns = { "result[i, j]" },
  dtypes = { "int64", "float32", "float64" },
  formula = "sum(self * other, k)",
}

for name, what in pairs { all = "every", any = "any" } do
  op(name) {
    doc = "Whether " .. what .. " element over the axes is nonzero.",
    returns = { "bool result" },
    dtypes = SIGNED,
    formula = name .. "(self)",
  }
end

op "count_nonzero" {
  doc = "Number of nonzero elements over the axes.",
  keepdim_offset = false,
  returns = { "int64 result" },
  dtypes = SIGNED,
  formula = "sum(self ~= 0)",
}

for name, what in pairs { max = "largest", min = "smallest" } do
  op("a" .. name) {
    doc = "The " .. what .. " element over the axes. NaN wins.",
    dtypes = ALL,
    formula = "a" .. name .. "(self)",
  }

  op(name) {
    doc = "The " .. what .. " element along an axis, and its first index. NaN wins.",
    single_dim = true,
    returns = { "values", "int64 indices" },
    dtypes = ALL,
    formula = ("values = a%s(self)\nindices = arg%s(self)"):format(name, name),
  }

  op("arg" .. name) {
    doc = "The first index of the " .. what .. " element along an axis. NaN wins.",
    single_dim = true,
    returns = { "int64 indices" },
    dtypes = ALL,
    formula = "arg" .. name .. "(self)",
  }

  local loser = name == "max" and "-inf" or "inf"
  local extreme = ("a%s(where(isnan(self), %s, self))"):format(name, loser)

  op("nan" .. name) {
    doc = "The " .. what .. " element over the axes, leaving out NaN unless all are NaN.",
    dtypes = ALL,
    formula = "where(all(isnan(self)), nan, " .. extreme .. ")",
  }

  op("nanarg" .. name) {
    doc = "The first index of the " .. what .. " element along an axis, leaving out NaN. "
      .. "If all are NaN, it is 0.",
    single_dim = true,
    returns = { "int64 indices" },
    dtypes = ALL,
    formula = "argmax(self == " .. extreme .. ")",
  }
end

op "aminmax" {
  doc = "The smallest and the largest element over the axes, in one pass. NaN wins.",
  returns = { "min", "max" },
  dtypes = ALL,
  formula = [[
    min = amin(self)
    max = amax(self)
  ]],
}

for name, what in pairs { var = "Variance", std = "Standard deviation" } do
  local divided = " The squares are divided by their count less the correction."
  local variance = "var(self) * (n / maximum(n - correction, 0))"

  op(name) {
    doc = what .. " over the axes." .. divided,
    params = { "float correction = 1" },
    keepdim_offset = 2,
    dtypes = FLOATS,
    extended_range = true,
    formula = name == "std" and "sqrt(" .. variance .. ")" or variance,
  }

  op("nan" .. name) {
    doc = what .. " over the axes, leaving out NaN." .. divided,
    params = { "float correction = 1" },
    keepdim_offset = 2,
    dtypes = FLOATS,
    extended_range = true,
    formula = [[
      count = n - sum(isnan(self))
      mean = sum(where(isnan(self), 0, self)) / count
      deviation = where(isnan(self), 0, self - mean)
      -- The second term makes up for the rounding of the mean.
      squares = maximum(sum(deviation^2) - sum(deviation) * (sum(deviation) / count), 0)
      variance = squares / maximum(count - correction, 0)
      result = ]] .. (name == "std" and "where(variance == 0, 0, sqrt(variance))" or "variance"),
  }
end

op "logsumexp" {
  doc = "Logarithm of the sum of the exponentials over the axes, without overflow.",
  dtypes = FLOATS,
  allow_empty = true,
  formula = [[
    peak = amax(self)
    result = where(isinf(peak), peak, peak + log(sum(exp(self - peak))))
  ]],
}

op "vector_norm" {
  doc = [[The norm of the order ord over the axes. Order 0 counts the nonzero elements, and inf and
    -inf give the largest and the smallest magnitude.]],
  params = { "float ord = 2" },
  dim_offset = 1,
  dtypes = FLOATS,
  allow_empty = true,
  extended_range = true,
  formula = [[
    size = abs(self)
    is_power = isfinite(ord) and ord ~= 0 and ord ~= 1 and ord ~= 2
    plain = where(ord == 2, size^2, where(ord == 0, size ~= 0, size))
    power = where(size == 0, 0^ord, size^ord) -- so that a zero has the gradient 0
    total = sum(where(is_power, power, plain))
    root = where(is_power, total^(1 / ord), where(ord == 2, sqrt(total), total))
    extreme = where(ord > 0, maximum(amax(size), 0), amin(size))
    result = where(isfinite(ord), where(total == 0 and ord > 0, 0, root), extreme)
  ]],
}
