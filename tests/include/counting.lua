-- A lane op whose kernel is compiled once per instruction set, as docs/kernels.md shows.
module { prefix = "my" }

op "count_above" {
  doc = "How many elements are above a limit, and the size of the vectors that counted them.",
  params = { "float limit" },
  returns = { "int64 count", "int64 vector_bytes" },
  dtypes = { "float32" },
}
