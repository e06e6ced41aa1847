-- The op of attention.c as a formula. It holds a few rows of scores at a time, where each step of
-- that program makes a whole tensor.
module { prefix = "fused" }

op "attend" {
  doc = "Causal multi-head attention. All tensors are [batch, length, heads * features].",
  self = "tensor queries[query, (head, feature)]",
  params = {
    "tensor keys[key, (head, feature)]",
    "tensor values[key, (head, feature)]",
    "int heads",
  },
  axes = { head = "heads" },
  returns = { "result[query, (head, feature)]" },
  dtypes = { "float32" },
  formula = [[
    score = where(key <= query, sum(queries * keys, feature) / sqrt(#feature), -inf)
    weight = exp(score - amax(score, key))
    result = sum(weight * values, key) / sum(weight, key)
  ]],
}
