module { prefix = "vf" }

local FLOATS = { "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }
local WITH_INDICES = { "values", "int64 indices" }

for _, nan in ipairs { "", "nan" } do
  local treatment = nan == "nan" and " NaN is left out, unless all are NaN." or " NaN wins."

  op(nan .. "median") {
    doc = "The middle element along an axis, or the lower of the two, and its first index."
      .. treatment,
    single_dim = true,
    returns = WITH_INDICES,
    dtypes = ALL,
    allow_empty = false,
  }

  op(nan .. "quantile") {
    doc = "The value at the fraction q of the way through the sorted elements of an axis."
      .. treatment,
    params = {
      { "float q", min = 0, max = 1 },
      {
        'str interpolation = "linear"',
        choices = { "linear", "lower", "higher", "nearest", "midpoint" },
      },
    },
    dim_offset = 1,
    single_dim = true,
    dtypes = FLOATS,
    allow_empty = false,
  }
end

op "mode" {
  doc = "The smallest of the most frequent elements along an axis, and its first index. "
    .. "NaN equals nothing.",
  single_dim = true,
  dim_default = -1,
  returns = WITH_INDICES,
  dtypes = ALL,
  allow_empty = false,
}

op "kthvalue" {
  doc = "The k-th smallest element along an axis, counted from 1, and its first index. "
    .. "NaN is the largest.",
  params = { { "int k", min = 1, max = "size" } },
  dim_offset = 1,
  single_dim = true,
  dim_default = -1,
  returns = WITH_INDICES,
  dtypes = ALL,
  allow_empty = false,
}

local STABLE = " Equal elements keep their order, and NaN is the largest."

for name, what in pairs {
  sort = "The elements along an axis in order, and their indices.",
  argsort = "The indices that put the elements along an axis in order.",
} do
  op(name) {
    doc = what .. STABLE,
    params = { "bool descending = false" },
    single_dim = true,
    dim_default = -1,
    reduce = false,
    returns = name == "sort" and WITH_INDICES or { "int64 indices" },
    dtypes = ALL,
  }
end

op "topk" {
  doc = "The k largest or smallest elements along an axis, in order, and their indices." .. STABLE,
  params = { { "int k", min = 0, max = "size" }, "bool largest = true" },
  dim_offset = 1,
  single_dim = true,
  dim_default = -1,
  reduce = false,
  length = "k",
  returns = WITH_INDICES,
  dtypes = ALL,
}
