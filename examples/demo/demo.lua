module { prefix = "demo" }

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
