module { prefix = "plain" }

op "rms_norm" {
  doc = "Scales a lane to a root mean square of 1, and then by weight.",
  params = { "tensor weight", "float eps = 1e-6" },
  reduce = false,
  dtypes = { "float32" },
  formula = "self * rsqrt(mean(self^2) + eps) * weight",
}

op "softmax" {
  doc = "Turns a lane of scores into probabilities.",
  reduce = false,
  dtypes = { "float32" },
  formula = "weight = exp(self - amax(self))  result = weight / sum(weight)",
}

op "matvec" {
  doc = "A matrix times a vector.",
  self = "tensor self[m, k]",
  params = { "tensor vector[k]" },
  returns = { "result[m]" },
  dtypes = { "float32" },
  formula = "sum(self * vector, k)",
}
