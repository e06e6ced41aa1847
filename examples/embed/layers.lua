module { prefix = "nn" }

op "layer_norm" {
  doc = "Scales each lane to mean 0 and variance 1, then multiplies by gain and adds bias.",
  params = { "tensor gain", "tensor bias", { "float epsilon = 1e-5", min = 0 } },
  reduce = false,
  dtypes = { "float32" },
  kernel = "fold",
  header = "layer_norm.h",
}
