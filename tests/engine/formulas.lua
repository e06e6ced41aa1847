-- Formulas for what the manual promises of them, beyond their plain values.
module { prefix = "fx" }

local function described(description)
  description.doc = "A formula of the tests."
  description.dtypes = description.dtypes or { "float32" }
  return description
end

op "normalize" (described {
  params = { { "tensor? weight", absent = 1 } },
  dtypes = { "float32", "float64" },
  reduce = false,
  inplace = true,
  extended_range = true,
  backward = true,
  formula = "self / sqrt(sum(self^2)) * weight",
})

local function flag(name)
  return { "tensor? " .. name, dtype = "bool", absent = 1 }
end

-- Its backward op has as many operands and results as a kernel may.
op "crowded" (described {
  params = { "tensor a", "tensor b", "tensor d", flag "p", flag "q", flag "r", flag "t" },
  dtypes = { "float64" },
  reduce = false,
  extended_range = true,
  backward = true,
  formula = "where(p and q and r and t, self * a + b * d, 0) + sum(self)",
})

op "quantize" (described {
  reduce = false,
  returns = { "int8 values", "scale" },
  formula = [[
    scale = amax(abs(self)) / 128
    values = round(self / scale)
  ]],
})

pointwise "as_bytes" (described {
  returns = { "int8 low", "uint8 high" },
  formula = "low = self  high = self",
})

op "cycle" (described {
  params = { "int start" },
  dim_offset = 1,
  reduce = false,
  returns = { "int64 result", "int8 ends" },
  formula = "result = (index + start) % 2^4 + (index & 2^1)  ends = where(self > 0, 2^7, -2^8)",
})

op "find" (described {
  params = { { "tensor target", dtype = "int64", per_lane = true } },
  returns = { "hits", "int64 next", "int64 square" },
  formula = [[
    hits = sum(where(index == target, self, 0))
    next = 2 * target + 1
    square = target * target
  ]],
})

op "peak" (described {
  allow_empty = true,
  dtypes = { "int32" },
  returns = { "peak", "highest", "zero" },
  formula = "peak = amax(self)  highest = inf  zero = nan",
})

pointwise "floored" (described {
  params = { "float? low" },
  returns = { "result", "bool raised" },
  formula = [[
    raised = self < low
    result = where(isnan(low), self, maximum(self, low))
  ]],
})

-- Only the first may run in 8 or 16 bits: the others look at a value that may have wrapped.
for name, formula in pairs {
  wrapping = "maximum(self, low) * self - 100",
  widening = "maximum(self + self, low)",
  negative = "where(self > -1, low, self)",
} do
  pointwise(name)(described {
    params = { { "tensor? low", absent = -1000 } },
    dtypes = { "int32" },
    formula = formula,
  })
end

op "verdicts" (described {
  returns = { "bool late", "bool positive" },
  formula = "late = any(self > 1 and index >= 5)  positive = all(self > 0)",
})

-- Its first pass keeps each exponential for the last loop, so it must not stop early.
op "exp_if_any" (described {
  reduce = false,
  formula = "where(any(exp(self) > 2), exp(self), 0)",
})
