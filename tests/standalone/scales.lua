-- Ops whose sums and squares leave the range of float32, on each of the engine's ways to run them.

module { prefix = "nn", stock = { "mean", "transpose" } }

op "rms_norm" {
  doc = "Scales each lane to a root mean square of 1.",
  single_dim = true,
  reduce = false,
  dtypes = { "float32" },
  extended_range = true,
  formula = "self * rsqrt(mean(self^2))",
}

op "distances" {
  doc = "The distance from each row of self to each row of other.",
  self = "tensor self[i, d]",
  params = { "tensor other[j, d]" },
  returns = { "result[i, j]" },
  dtypes = { "float32" },
  extended_range = true,
  formula = "sqrt(sum((self - other)^2, d))",
}
