-- Ops of a downstream module, for a device to run.
module { prefix = "fused" }

local FLOATS = { "float32", "float64" }

op "standardize" {
  doc = "Has two passes, results per lane and per element, absent operands and a gradient.",
  params = { { "tensor? weight", absent = 1 }, { "tensor? bias", absent = 0 }, "float eps = 1e-5" },
  dim_offset = 3,
  reduce = false,
  returns = { "result", "mean" },
  dtypes = FLOATS,
  backward = true,
  formula = [[
    mean = mean(self)
    result = (self - mean) * rsqrt(mean((self - mean)^2) + eps) * weight + bias
  ]],
}

op "pick" {
  doc = "Has exact integers, a value per lane before its pass, and names that OpenCL reserves.",
  params = { { "tensor label", dtype = "int64", per_lane = true }, "int shift", "bool negate" },
  dim_offset = 3,
  dtypes = FLOATS,
  formula = [[
    global = label + shift
    half = sum(where(index == global, self, 0))
    result = where(negate, -half, half)
  ]],
}

pointwise "clip" {
  doc = "Has a header that includes another, and a parameter of each kind that devices take.",
  params = { "float? limit", { "str side", choices = { "upper", "both" } }, "scalar offset" },
  dtypes = { "float32" },
  header = "fused/clip.h",
}

pointwise "lookup" {
  doc = "Has a header that is C, but neither OpenCL C nor CUDA.",
  dtypes = { "float32" },
  header = "fused/table.h",
}

pointwise "operate" {
  doc = "Has the operators and functions that only formulas use.",
  params = { "tensor other", "int which" },
  dtypes = { "int32", "uint64", "float32" },
  header = "fused/operate.h",
}

op "take" {
  doc = "The element of each lane at its label.",
  params = { { "tensor label", dtype = "int64", per_lane = true } },
  single_dim = true,
  dim_offset = 1,
  dtypes = { "float32" },
  formula = "self[label]",
}
