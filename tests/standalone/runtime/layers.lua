module {
  prefix = "nn",
  tensor = "struct rt_tensor",
  adapter = "adapter.h",
  stock = { "unflatten" },
}

op "rms_norm" {
  doc = "Scales each lane to a root mean square of 1, and then by weight.",
  params = { "tensor weight", "float eps = 1e-6" },
  single_dim = true,
  reduce = false,
  dtypes = { "float32" },
  extended_range = true,
  formula = "self * rsqrt(mean(self^2) + eps) * weight",
}

op "quantize" {
  doc = "Each lane as bytes, and the scale that they share.",
  single_dim = true,
  reduce = false,
  returns = { "int8 values", "float16 scale" },
  dtypes = { "float32" },
  formula = [[
    scale = amax(abs(self)) / 127
    values = where(scale == 0, 0, round(self / scale))
  ]],
}

op "cross_entropy" {
  doc = "The loss of each lane of logits, given the index of its right class.",
  params = { { "tensor target", dtype = "int32", per_lane = true } },
  single_dim = true,
  keepdim_offset = false,
  dtypes = { "float32" },
  formula = [[
    peak = amax(self)
    chosen = sum(where(index == target, self, 0))
    loss = log(sum(exp(self - peak))) + (peak - chosen)
    result = where(target >= 0 and target < n, loss, nan)
  ]],
}
