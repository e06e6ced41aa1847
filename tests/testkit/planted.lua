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

for _, name in ipairs { "tail", "tail_forwards", "tail_with_memory" } do
  view(name) { doc = "All but the first index of an axis.", params = { "dim dim" } }
end

op "fussy" { doc = "Wants a secret word.", params = { "str word" }, dtypes = { "int8" } }

op "unwritten" { doc = "Always fails.", dtypes = { "int8" } }
