-- Ops that tell the Python tests what reached their kernels.
module { prefix = "probe" }

op "report" {
  doc = 'Fails with its arguments: 100% "as they came", naïvely.',
  params = {
    "int count = -3",
    "float ratio = 0.5",
    "bool flag = true",
    'str label = "it\'s"',
    "int? limit",
    "float? scale",
    "scalar amount = 7",
    "int[] steps = (1, 2)",
  },
  dim_offset = 8,
  dtypes = { "float64" },
}

op "ends" {
  doc = "The first and the last element.",
  returns = { "first", "last" },
  single_dim = true,
  allow_empty = false,
  dtypes = { "float64" },
}

op "converse" {
  doc = "Writes a byte to one file descriptor, and gives 1 if the other answers in time.",
  params = { "int question", "int answer", "int milliseconds" },
  dim_offset = 3,
  dtypes = { "float64" },
}

view "backwards" { doc = "An axis in reverse.", params = { "dim dim = 0" } }
