-- A module built as any user's would be.
module { prefix = "my" }

op "rms" {
  doc = "Root of the mean of the squares over the axes.",
  dtypes = { "float32" },
  formula = "sqrt(mean(self^2))",
}
