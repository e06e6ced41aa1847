module { prefix = "old" }

op "layer_norm" {
  doc = "Scales each lane to mean 0 and variance 1, and then by weight and bias.",
  params = { { "tensor? weight", absent = 1 }, { "tensor? bias", absent = 0 }, "float eps = 1e-5" },
  dim_default = -1,
  reduce = false,
  returns = { "result", "mean", "rstd" },
  dtypes = { "float32", "float64" },
  backward = true,
  formula = [[
    mean = mean(self)
    rstd = rsqrt(mean((self - mean)^2) + eps)
    result = (self - mean) * rstd * weight + bias
  ]],
}

pointwise "gelu" {
  doc = "The Gaussian error linear unit.",
  dtypes = { "float32" },
  backward = true,
  formula = "self / 2 * (1 + erf(self / sqrt(2)))",
}

op "quantize" {
  doc = "Each lane as 8-bit integers, and the scale that they are multiples of.",
  reduce = false,
  returns = { "int8 values", "scale" },
  dtypes = { "float32" },
  formula = [[
    scale = amax(abs(self)) / 127
    values = round(self / scale)
  ]],
}

op "cross_entropy" {
  doc = "The loss of each lane of scores, given the position of the right class.",
  params = { { "tensor target", dtype = "int64", per_lane = true } },
  dim_default = -1,
  dtypes = { "float32" },
  backward = true,
  formula = [[
    peak = amax(self)
    result = log(sum(exp(self - peak))) + peak - sum(where(index == target, self, 0))
  ]],
}

op "count_above" {
  doc = "How many elements are above a level. Its names became words of the language later.",
  params = { "int epsilon" },
  dtypes = { "int32" },
  formula = "var = self > epsilon  trunc = sum(var)  result = trunc",
}

op "peak" { doc = "The largest magnitude.", dtypes = { "float32" } }

op "peak_backward" {
  gradient_of = "peak",
  formula = "where(index == argmax(abs(self)), grad * sign(self), 0)",
}

op "bucketize" {
  doc = "For each element, how many of the edges are below it.",
  params = { { "tensor edges", own_length = true } },
  single_dim = true,
  reduce = false,
  returns = { "int64 buckets" },
  dtypes = { "float64" },
}

op "weighted_median" {
  doc = "The least element that has half of the weight at or below it.",
  params = { { "tensor? weight", dtype = "float64", absent = 1 } },
  allow_empty = false,
  dtypes = { "int64", "float32" },
  header = "medians.h",
}

op "normalize" {
  doc = "Scales the elements over the axes to a Euclidean norm of 1.",
  reduce = false,
  dtypes = { "float32", "float64" },
  kernel = "fold",
  header = "normalize.h",
  extended_range = true,
}

view "deinterleave" {
  doc = "Splits the interleaved elements along an axis into channels.",
  params = { { "int channels", min = 1 }, "dim dim = -1" },
  list = true,
}

view "raw" { doc = "The numbers that a back end stores.", geometry = false }
