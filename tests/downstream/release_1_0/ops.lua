-- Every kind of kernel, and most fields and parameter types, of release 1.0.
module { prefix = "old" }

op "smooth" {
  doc = "Exponential moving average along an axis.",
  params = { { "float weight = 0.5", min = 0, max = 1 } },
  single_dim = true,
  reduce = false,
  inplace = true,
  dim_default = -1,
  dtypes = { "float64" },
}

op "pick" {
  doc = "The k-th element from one end, and its index.",
  params = {
    { "int k", min = 1, max = "size" },
    { "str from = 'back'", choices = { "front", "back" } },
  },
  single_dim = true,
  dim_offset = 1,
  keepdim_offset = 3,
  allow_empty = false,
  returns = { "values", "int64 indices" },
  dtypes = { "int32" },
}

op "lagged" {
  doc = "Each element less the one k before it, times an optional factor.",
  params = { { "int k", min = 0 }, "int? factor" },
  single_dim = true,
  reduce = false,
  length = "size - k",
  dtypes = { "int64" },
}

op "weighted" {
  doc = "The sum of products with a weight.",
  params = { "tensor weight", "dtype? dtype" },
  integers = "widen",
  wide = true,
  kernel = "fold",
  header = "weighted.h",
  dtypes = { "int64", "float32" },
}

for name, largest in pairs { loudest = true, quietest = false } do
  op(name) {
    doc = "The " .. name .. " sample, and where it is first.",
    single_dim = true,
    allow_empty = false,
    returns = { "values", "int64 indices" },
    kernel = "fold",
    indexed = true,
    header = "level.h",
    defines = { LARGEST = largest },
    dtypes = { "float32" },
  }
end

op "normalize" {
  doc = "Scales the elements over the axes to a Euclidean norm of 1.",
  reduce = false,
  kernel = "fold",
  header = "squares.h",
  defines = { RUNNING = false },
  extended_range = true,
  dtypes = { "float32", "float64" },
}

op "running_norm" {
  doc = "The Euclidean norm of the elements so far.",
  single_dim = true,
  reduce = false,
  kernel = "fold",
  scan = true,
  header = "squares.h",
  defines = { RUNNING = true },
  dtypes = { "float64" },
}

pointwise "leaky" {
  doc = "Each element, times the slope if it is negative.",
  params = { "float slope = 0.25" },
  inplace = true,
  allow_bool = false,
  header = "leaky.h",
  dtypes = { "float32" },
}

pointwise "exceeds" {
  doc = "Whether each element is above the other's.",
  params = { "tensor other" },
  returns = { "bool result" },
  header = "exceeds.h",
  dtypes = { "float32" },
}

op "tile.rows" {
  doc = "Repeats the tensor along a new first axis, and adds a number.",
  params = { { "int times", min = 0 }, "scalar plus = 0" },
  self = "tensor input",
  c_name = "tile",
  dim_offset = false,
  kernel = "tensor",
  shape = true,
  dtypes = { "int64", "float32" },
}

view "every_nth" {
  doc = "Every n-th element along an axis.",
  params = { "dim dim", { "int n = 2", min = 1 } },
}

view "deinterleave" {
  doc = "Deals the elements along an axis out to several channels.",
  params = { { "int channels", min = 1 }, "dim dim = -1" },
  list = true,
}

view "crop" {
  doc = "The first elements along some axes.",
  params = { "dim[] dims", { "int[] sizes", min = 0 } },
}
