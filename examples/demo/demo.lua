module { prefix = "demo" }

op "standardize" {
  doc = "Scales the elements over the axes to mean 0 and variance 1.",
  params = { "float eps = 1e-5" },
  reduce = false,
  dtypes = { "float32", "float64" },
  extended_range = true,
  formula = "(self - mean(self)) * rsqrt(var(self) + eps)",
}

-- These two have no formula. Their kernels are in kernels.c.

op "trimmed_mean" {
  doc = "Mean of what is left after cutting a fraction off both tails.",
  params = { { "float cut = 0.1", min = 0, max = 0.5 } },
  single_dim = true,
  keepdim_offset = 2, -- arguments after self: dim, cut, keepdim
  dtypes = { "float64" },
}

view "every_nth" {
  doc = "Every n-th element along a dimension.",
  params = { "dim dim", { "int n = 2", min = 1 } },
}
