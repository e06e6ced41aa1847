-- The ops that growth.py and costs.c time: one for each cost that docs/formulas.md promises.
module { prefix = "bench" }

local function described(description)
  description.doc, description.dtypes = "An op of the benchmarks.", { "float32" }
  return description
end

op "turn" (described {
  self = "tensor self[head, f]",
  params = { { "tensor step[]", dtype = "int64" } },
  returns = { "result[head, f]" },
  formula = "self * cos(step * 10000^(-f / #f))",
})

for statistic in ("sum mean var amax amin"):gmatch("%S+") do
  op("moving_" .. statistic)(described {
    self = "tensor self[t]",
    params = { "int window" },
    axes = { k = "window" },
    returns = { "result[t]" },
    backward = true,
    formula = statistic .. "(self[t - k, else 0], k)",
  })
end

op "group_mean" (described {
  self = "tensor self[i]",
  params = { { "tensor labels[i]", dtype = "int64" }, "int groups" },
  axes = { g = "groups" },
  returns = { "result[g]" },
  backward = true,
  formula = "mean(self, i, where = labels == g)",
})

op "look_up" (described {
  self = "tensor self[row, d]",
  params = { { "tensor ids[]", dtype = "int64" } },
  returns = { "result[d]" },
  backward = true,
  formula = "self[row = ids]",
})

op "matvec" (described {
  self = "tensor self[m, k]",
  params = { "tensor vector[k]" },
  returns = { "result[m]" },
  formula = "sum(self * vector, k)",
})

op "byte_product" (described {
  self = { "tensor self[m, block, j]", dtype = "int8" },
  params = { "tensor scale[m, block]", { "tensor vector[block, j]", dtype = "int8" } },
  axes = { j = 32 },
  returns = { "result[m]" },
  formula = "sum(scale * sum(self * vector, j), block)",
})

op "distances" (described {
  self = "tensor self[d]",
  params = { "tensor points[j, d]" },
  returns = { "result[j]" },
  formula = "sum((self - points)^2, d)",
})

op "has_negative" (described {
  self = "tensor self[i, j]",
  returns = { "bool result[]" },
  formula = "any(self < 0, i, j)",
})

op "attention" (described {
  self = "tensor self[i, d]",
  params = { "tensor keys[t, d]", "tensor values[t, e]" },
  returns = { "result[i, e]" },
  backward = true,
  formula = [[
    score = sum(self * keys, d)
    weight = exp(score - amax(score, t))
    result = sum(weight * values, t) / sum(weight, t)
  ]],
})
