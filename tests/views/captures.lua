-- A view with the types of parameters that no stock view has.
module { prefix = "probe" }

view "everything" {
  doc = "Skips as many leading elements as the label has bytes.",
  params = {
    "str label", "float real", "bool flag", "scalar value", "dtype dtype",
    "str? note", "int[]? list", "dim? axis",
  },
}
