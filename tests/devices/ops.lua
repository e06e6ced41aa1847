-- One op for each way in which a team does its work. agree.sh calls them, and their gradients.
module { prefix = "dv" }

local function described(description)
  description.doc, description.dtypes = "An op of the tests.", { "float32" }
  return description
end

pointwise "relu" (described { formula = "maximum(self, 0)" })

op "layer_norm" (described {
  params = { "tensor weight", { "tensor? bias", absent = 0 }, "float eps = 1e-5" },
  reduce = false,
  backward = true,
  formula = "(self - mean(self)) * rsqrt(var(self) + eps) * weight + bias",
})

op "attention" (described {
  self = "tensor self[i, d]",
  params = { "tensor keys[t, d]", "tensor values[t, e]" },
  returns = { "result[i, e]", "int64 best[i]" },
  formula = [[
    score = sum(self * keys, d)
    weight = exp(score - amax(score, t))
    result = sum(weight * values, t) / sum(weight, t)
    best = argmax(score, t)
  ]],
})

op "lookup" (described {
  self = "tensor self[v, d]",
  params = { { "tensor ids[]", dtype = "int64" } },
  returns = { "result[d]" },
  backward = true,
  formula = "self[v = ids] + self[v = ids // 2, else 0]",
})

op "moving_var" (described {
  params = { { "int window", min = 1 } },
  single_dim = true,
  dim_offset = 1,
  reduce = false,
  axes = { k = "window" },
  formula = "x = self[index - k, else nan]  result = var(x, k, where = not isnan(x))",
})

op "mixing" (described {
  self = "tensor self[t, c]",
  returns = { "result[t, c]" },
  formula = "result = self + 0.5 * mean(result[t = t - 1, else 0], c)",
})

op "blocks" (described {
  self = { "tensor q[m, b, j]", dtype = "int8" },
  params = { { "tensor scale[m, b]", dtype = "float16" }, { "tensor x[b, j]", dtype = "int8" } },
  axes = { j = 4 },
  returns = { "float16 result[m]" },
  formula = "sum(scale * sum(q * x, j), b) / 4096",
})

op "within_steps" (described {
  self = "tensor self[t, c]",
  params = { { "tensor labels[c]", dtype = "int32" } },
  axes = { k = 9 },
  returns = { "result[t, c]" },
  formula = [[
    before = result[t = t - 1, else 0]
    recent = amax(before[c = c - k, else -1], k)
    by_label = sum(before, c, where = labels == k)
    result = self + (recent + by_label[k = labels, else 0] / #c) / 4
  ]],
})
