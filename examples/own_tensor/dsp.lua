module {
  prefix = "dsp",
  tensor = "struct tensor",
  adapter = "tensor.h",
  stock = { "slice", "transpose" },
}

op "sum" {
  doc = "Sum over the axes.",
  kernel = "tensor",
  dtypes = { "float32" }, -- Only other targets read this. The elements here are complex.
}

view "frames" {
  doc = "Frames of a signal, which may overlap.",
  self = "tensor self[t]",
  params = { "int width", { "int hop", min = 1 } },
  axes = { k = "width", o = "(#t - width) / hop + 1" },
  returns = { "result[o, k]" },
  formula = "self[o * hop + k]",
}
