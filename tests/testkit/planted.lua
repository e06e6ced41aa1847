-- Ops with a bug each, which their generated suite must find, beside sound ones.

module { prefix = "pl" }

for _, name in ipairs { "negate", "negate_misreading", "negate_miswriting" } do
  op(name) {
    doc = "Each element, negated.",
    dim_offset = false,
    dtypes = { "float64" },
    kernel = "tensor",
  }
end

op "total" { doc = "The sum.", dtypes = { "float64" } }

op "total_by_thread" { doc = "The sum, in a part per thread.", dtypes = { "float64" } }

op "total_regrouped" { doc = "The sum of a sum per thread.", dtypes = { "float64" } }

-- Of the handwritten backward ops, only product_backward is right.
local OTHERS = "where(self == 0, prod(where(self == 0, 1, self)), prod(self) / self)"
for name, gradient in pairs {
  product = "grad * " .. OTHERS,
  product_inflated = "1.001 * grad * " .. OTHERS,
  product_dividing = "grad * prod(self) / self",
} do
  op(name) { doc = "The product.", dtypes = { "float64" }, formula = "prod(self)" }
  op(name .. "_backward") { gradient_of = name, formula = gradient }
end

op "peak" { doc = "The largest element.", dtypes = { "float32" }, formula = "amax(self)" }
op "peak_backward" { gradient_of = "peak", formula = "where(self == amin(self), grad, 0)" }

pointwise "ratio" {
  doc = "self / other.",
  params = { "tensor other" },
  dtypes = { "float32" },
  formula = "self / other",
}
pointwise "ratio_backward" {
  gradient_of = "ratio",
  formula = [[
    grad_self = grad / other
    grad_other = grad * self / other^2
  ]],
}

-- Ops with several results. Only the backward op of "halves" is wrong, in its second gradient.
op "centred" {
  doc = "Has results per element and per lane, and flattens without a dim.",
  params = { "tensor other" },
  single_dim = true,
  reduce = false,
  returns = { "result", "bool above", "float64 centre", "total" },
  dtypes = { "float32" },
  backward = true,
  formula = [[
    total = self + other
    centre = mean(total^2)
    above = total > centre
    result = total - centre
  ]],
}

op "quantized" {
  doc = "Its first result has no gradient.",
  reduce = false,
  returns = { "int8 levels", "scale" },
  dtypes = { "float64" },
  backward = true,
  formula = "scale = amax(abs(self)) / 127  levels = round(self / scale)",
}

op "leading" {
  doc = "The first half of a lane, and its squares.",
  single_dim = true,
  reduce = false,
  length = "size / 2",
  returns = { "values", "squares" },
  dtypes = { "float64" },
}
op "leading_backward_all" { gradient_of = "leading", all_results = true, kernel = "lane" }

pointwise "halves" {
  doc = "self / 2, twice.",
  returns = { "a", "b" },
  dtypes = { "float64" },
  formula = "a = self / 2  b = self / 2",
}
pointwise "halves_backward_all" {
  gradient_of = "halves",
  all_results = true,
  formula = "grad_a / 2 + grad_b",
}

pointwise "nowhere" {
  doc = "NaN.",
  dtypes = { "float64" },
  formula = "log(-1 - self^2)",
  backward = true,
}

for _, name in ipairs { "tail", "tail_forwards", "tail_with_memory" } do
  view(name) { doc = "All but the first index of an axis.", params = { "dim dim" } }
end

op "fussy" { doc = "Wants a secret word.", params = { "str word" }, dtypes = { "int8" } }

op "unwritten" { doc = "Always fails.", dtypes = { "int8" } }
