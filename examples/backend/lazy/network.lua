-- The ops of a tiny language model. The lazy device has never heard of them, or of their gradients.
module { prefix = "nn" }

op "embed" {
  doc = "The row of a table for each token.",
  self = "tensor self[v, d]",
  params = { { "tensor tokens[i]", dtype = "int64" } },
  returns = { "result[i, d]" },
  dtypes = { "float32" },
  backward = true,
  formula = "self[v = tokens]",
}

op "loss" {
  doc = "The mean cross entropy of rows of scores, given the right class of each.",
  self = "tensor self[i, v]",
  params = { { "tensor targets[i]", dtype = "int64" } },
  returns = { "result[]" },
  dtypes = { "float32" },
  backward = true,
  formula = [[
    shifted = self - detach(amax(self, v))
    result = mean(log(sum(exp(shifted), v)) - shifted[v = targets], i)
  ]],
}

pointwise "descend" {
  doc = "One step down a gradient.",
  params = { "tensor slope", "float rate" },
  dtypes = { "float32" },
  inplace = true,
  formula = "self - rate * slope",
}
