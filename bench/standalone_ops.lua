module { prefix = "alone" }

op "rms_norm" {
  doc = "Scales each lane to a root mean square of 1, and then by weight.",
  params = { "tensor weight", "float eps = 1e-6" },
  single_dim = true,
  reduce = false,
  dtypes = { "float32" },
  formula = "self * rsqrt(mean(self^2) + eps) * weight",
}
