-- The kernels that cuda.cu times. Each has the same parameters, so that one function can call them.
module { prefix = "nn" }

local FORMULAS = {
  rms_norm = "self * rsqrt(mean(self^2, i) + 1e-5) * weight",
  layer_norm = "(self - mean(self, i)) * rsqrt(var(self, i) + 1e-5) * weight + bias",
  softmax = "e = exp(self - amax(self, i))  result = e / sum(e, i)",
}

for _, name in ipairs({ "rms_norm", "layer_norm", "softmax" }) do
  for _, dtype in ipairs({ "float32", "bfloat16" }) do
    op(name .. "_" .. dtype)({
      doc = "A row in " .. dtype .. ".",
      self = { "tensor self[i]", dtype = dtype },
      params = { { "tensor weight[i]", dtype = dtype }, { "tensor bias[i]", dtype = dtype } },
      returns = { dtype .. " result[i]" },
      dtypes = { "float32" },
      formula = FORMULAS[name],
    })
  end
end
