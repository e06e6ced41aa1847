module { prefix = "demo" }

op "standardize" {
  doc = "Scales the elements over the axes to mean 0 and variance 1.",
  params = { "float eps = 1e-5" },
  reduce = false, dtypes = { "float32" }, extended_range = true, backward = true,
  formula = "(self - mean(self)) * rsqrt(var(self) + eps)",
}

view "every_nth" {
  doc = "Every n-th element along the last axis.",
  self = "tensor self[t]", params = { { "int step", min = 1 } },
  axes = { k = "(#t + step - 1) // step" }, returns = { "result[k]" },
  formula = "self[k * step]",
}
