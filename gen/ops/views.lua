module { prefix = "vf" }

view "alias" { doc = "The same elements in the same shape." }

view "t" {
  doc = "Swaps the axes of a matrix. A lower rank stays as it is.",
  c_name = "transpose_2d",
}

view "transpose" { doc = "Swaps two axes.", params = { "dim dim0", "dim dim1" } }

view "permute" { doc = "Puts the axes in the order given.", params = { "dim[] dims" } }

view "movedim" {
  doc = "Moves axes to new positions. The others keep their order.",
  params = { "dim[] source", "dim[] destination" },
}

view "squeeze" { doc = "Removes every axis of size 1." }

view "squeeze.dim" { doc = "Removes an axis if its size is 1.", params = { "dim dim" } }

view "unsqueeze" { doc = "Inserts an axis of size 1.", params = { { "dim dim", added_axes = 1 } } }

view "expand" {
  doc = "Repeats axes of size 1, and adds leading ones, without a copy. A size of -1 is kept.",
  params = { "int[] size" },
}

view "select" {
  doc = "Keeps one index of an axis, and removes the axis.",
  params = { "dim dim", "int index" },
}

view "slice" {
  doc = "Keeps start:end:step of an axis, as Python would.",
  params = { "dim dim = 0", "int? start", "int? end", "int step = 1" },
}

view "narrow" {
  doc = "Keeps length elements of an axis. A negative start counts from the end.",
  params = { "dim dim", "int start", { "int length", min = 0 } },
}

view "flip" { doc = "Reverses the order along these axes.", params = { "dim[] dims" } }

view "diagonal" {
  doc = "Replaces two axes by a last one that runs along their diagonal.",
  params = { "int offset = 0", "dim dim1 = 0", "dim dim2 = 1" },
}

view "unfold" {
  doc = "Sliding windows along an axis. A new last axis runs through each window.",
  params = { "dim dimension", { "int size", min = 0 }, { "int step", min = 1 } },
}

view "view" {
  doc = "The same elements in another shape, if the strides allow it. One size may be -1.",
  params = { "int[] size" },
}

view "reshape" {
  doc = "As view, but of a copy if the strides allow nothing else.",
  params = { "int[] shape" },
  may_copy = true,
}

view "flatten" {
  doc = "Joins the axes from start_dim to end_dim into one, in a copy if the strides need one.",
  params = { "dim start_dim = 0", "dim end_dim = -1" },
  may_copy = true,
}

view "unflatten" {
  doc = "Splits an axis into several. One size may be -1.",
  params = { "dim dim", "int[] sizes" },
}

view "as_strided" {
  doc = "Any sizes and strides within the storage. With no offset, it keeps the input's.",
  params = { "int[] size", "int[] stride", { "int? storage_offset", min = 0 } },
  relative_to_storage = true,
}

view "unbind" {
  doc = "Every index of an axis, each without that axis.",
  params = { "dim dim = 0" },
  list = true,
}

view "chunk" {
  doc = "Cuts an axis into at most this many pieces of one size. The last may be smaller.",
  params = { { "int chunks", min = 1 }, "dim dim = 0" },
  list = true,
}

view "split" {
  doc = "Cuts an axis into pieces of this size. The last may be smaller.",
  params = { { "int split_size", min = 0 }, "dim dim = 0" },
  list = true,
}

view "split_with_sizes" {
  doc = "Cuts an axis into pieces of these sizes.",
  params = { { "int[] split_sizes", min = 0 }, "dim dim = 0" },
  list = true,
}

view "values" { doc = "The stored values of a sparse tensor.", geometry = false }
