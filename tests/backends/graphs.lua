-- Formulas whose graphs have what those of the stock ops and of tests/axes/ops.lua lack.
module { prefix = "gr" }

local function described(description)
  description.doc = "For the tests."
  description.dtypes = description.dtypes or { "float64" }
  return description
end

op "by_group" (described {
  self = "tensor self[i, c]",
  params = { { "tensor labels[i]", dtype = "int32" }, { "int groups", min = 1 } },
  axes = { g = "groups" },
  returns = { "spread[g, c]", "int64 first[g]" },
  formula = [[
    spread = var(self, i, where = labels == g)
    first = argmin(self, c, i, where = labels == g and self > -1)
  ]],
  backward = true,
})

op "attend" (described {
  self = "tensor self[(h, g), d]",
  params = { "tensor keys[t, h, d]" },
  returns = { "result[(g, h)]" },
  formula = [[
    score = sum(self * keys, d) / sqrt(#d)
    weight = exp(score - amax(score, t))
    result = sum(weight * t, t) / sum(weight, t)
  ]],
  backward = true,
})

-- Two names that read each other, with a reduction in the step, and then a cycle the other way.
op "coupled" (described {
  self = "tensor self[t, c]",
  params = { "tensor start[c]" },
  returns = { "result[t, c]" },
  formula = [[
    fast = tanh(self + slow[t = t - 1, else start])
    slow = mean(fast, c) + fast[t = t - 2, c = c + 1, else 0] / 2
    result = slow + result[t = t + 1, else 0] / 2
  ]],
  backward = true,
})

op "bits" (described {
  params = { "int k" },
  reduce = false,
  returns = { "result", "least" },
  dtypes = { "int32", "uint32", "uint64" },
  formula = [[
    result = ((self << k) ~ (self >> 1) | ~self & 5) + self // 3 + self % (index + 1) + (self > k)
    least = amin(self, where = self > 2)
  ]],
})

pointwise "functions" (described {
  formula = [[
    exp2(self / 8) + log2(1 + self^2) + erfc(self) + tan(self / 64) + atan2(self, 2)
      + lgamma(1 + abs(self)) + trunc(self) + self // 0.75 + self % 0.75 + int(self) % 3
  ]],
})
