-- The backward ops of the stock ops. Each takes its signature from the op that gradient_of names.
module { prefix = "vf" }

local function backward(word, name, description)
  description.gradient_of = name
  word(name .. "_backward")(description)
end

-- ---- Derived from the op's own formula ----

for name in ([[
  sum nansum mean nanmean vecdot amax amin aminmax nanmax nanmin var std nanvar nanstd
  vector_norm log_softmax rms_norm layer_norm
  matmul move_sum move_mean move_min move_max move_var push
]]):gmatch("%S+") do
  backward(op, name, {})
end

op "aminmax_backward_all" { gradient_of = "aminmax", all_results = true }

for name in ([[
  add sub mul div neg abs pow maximum minimum where clamp
  exp expm1 log log1p sqrt rsqrt tanh sigmoid erf sin cos floor ceil round sign
]]):gmatch("%S+") do
  backward(pointwise, name, {})
end

-- ---- Formulas of their own, where the op has none or a derived one would be slower ----

for _, name in ipairs { "max", "min" } do
  backward(op, name, { formula = "where(index == arg" .. name .. "(self), grad, 0)" })
end

backward(op, "prod", {
  formula = [[
    others = prod(where(self == 0, 1, self))
    zeros = sum(self == 0)
    at_zero = where(zeros == 1, others, 0)
    grad_self = grad * where(self == 0, at_zero, where(zeros == 0, others / self, 0))
  ]],
})

backward(op, "logsumexp", {
  formula = [[
    weight = exp(self - amax(self))
    grad_self = where(self == -inf, 0, weight * (grad * (1 / sum(weight))))
  ]],
})

backward(op, "softmax", {
  formula = [[
    weight = exp(self - amax(self))
    scale = 1 / sum(weight)
    grad_self = weight * scale * (grad - sum(grad * weight) * scale)
  ]],
})

backward(op, "cumsum", {
  wide = true,
  extended_range = true,
  formula = "grad_self = grad + grad_self[index + 1, else 0]",
})

-- ---- Second derivatives ----

for name in ("vector_norm softmax log_softmax"):gmatch("%S+") do
  backward(op, name .. "_backward", {})
end

for name in ("rms_norm layer_norm"):gmatch("%S+") do
  backward(op, name .. "_backward", { all_results = true })
end

-- ---- Kernels of their own, in src/ops/gradients ----

local FLOATS = { "float32", "float64" }

for name in ("cumprod cummax cummin logcumsumexp diff"):gmatch("%S+") do
  backward(op, name, { dtypes = FLOATS, header = "gradients/scans.h" })
end

for name in ("median nanmedian quantile nanquantile mode kthvalue sort topk"):gmatch("%S+") do
  backward(op, name, { kernel = "lane" })
end

for name in ([[
  index_select gather index_add index_copy index_fill scatter scatter_add scatter_reduce
  cross renorm roll rot90 diag_embed diagonal_scatter
]]):gmatch("%S+") do
  backward(op, name, { dtypes = FLOATS, kernel = "tensor", shape = true })
end
