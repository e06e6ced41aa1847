-- An op for each form that a skeleton can take, with names that the skeletons would like to use.

module { prefix = "sk" }

local FLOAT = { "float32" }

op "lane" {
  doc = "Text */ that /* would end a comment, with $1, |> and vfm_op.",
  params = { "float cut = 0.1", { "str mode = low", choices = { "low", "high" } }, "int[] ks" },
  returns = { "values", "int64 indices" },
  dtypes = { "int8", "float32" },
}
op "kept" { doc = "A lane that keeps its shape.", reduce = false, dtypes = FLOAT }

op "beside" {
  doc = "A lane with other tensors, and a handwritten gradient.",
  params = {
    "tensor? w",
    { "tensor edges", own_length = true },
    { "tensor label", dtype = "int64", per_lane = true },
    "float[] q",
  },
  single_dim = true,
  dtypes = FLOAT,
}
op "beside_backward" { gradient_of = "beside", kernel = "lane" }

for name, integers in pairs { shared = false, widened = "widen" } do
  op(name) {
    doc = "One lane kernel for all dtypes.",
    params = { "tensor w" },
    integers = integers or nil,
    dtypes = { "int32", "float32" },
    header = "lanes.h",
  }
end

op "formula" { doc = "It needs no kernel.", dtypes = FLOAT, formula = "sum(self)" }

op "whole" { doc = "Tensors.", kernel = "tensor", params = { "tensor? other" }, dtypes = FLOAT }
op "shaped" { doc = "Sizes.", kernel = "tensor", shape = true, dim_offset = false, dtypes = FLOAT }

view "plain" { doc = "A view." }
view "pieces" { doc = "A list.", params = { "dim dim" }, list = true }
view "stored" { doc = "A view with no kernel.", geometry = false }

for name, large in pairs { most = true, least = false } do
  op(name) {
    doc = "Folds that share a header.",
    params = { "tensor s", "tensor c" },
    returns = { "other", "int64 first" },
    dtypes = FLOAT,
    kernel = "fold",
    header = "folds/ends.h",
    defines = { LARGE = large },
  }
end

for name, scan in pairs { running = true, scaled = false } do
  op(name) {
    doc = "A result per element.",
    single_dim = true,
    reduce = false,
    scan = scan,
    dtypes = FLOAT,
    kernel = "fold",
    header = name .. ".h",
  }
end

pointwise "mix" { doc = "A blend.", params = { "tensor c" }, dtypes = FLOAT, header = "each.h" }
pointwise "odd" {
  doc = "A mask.",
  returns = { "bool odd" },
  dtypes = { "int32" },
  header = "each.h",
}
pointwise "both" {
  doc = "Two results.",
  returns = { "c", "int64 exponent" },
  dtypes = FLOAT,
  header = "each.h",
}
