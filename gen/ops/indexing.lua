module { prefix = "vf" }

-- An op that only moves elements takes every dtype as it is.
local EVERY = {
  "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
  "float16", "bfloat16", "float32", "float64",
}
local SUMMABLE = { "int32", "int64", "uint32", "uint64", "float32", "float64" }
local WIDE = { "int64", "uint64", "float32", "float64" }

local INDEX = { "tensor index", dtype = "int64" }

local SELF = { "self" }

--- A tensor kernel with a shape function, which works along its own `dim`.
local function along_an_axis(description)
  description.kernel = "tensor"
  description.shape = true
  description.shape_like = description.shape_like or SELF
  description.single_dim = true
  description.reduce = false
  return description
end

--- The same for an op whose axes are among its parameters.
local function rearranging(description)
  description.kernel = "tensor"
  description.shape = true
  description.dim_offset = false
  description.dtypes = EVERY
  return description
end

op "index_select" (along_an_axis {
  doc = [[The slices along an axis that a 1-D index lists. A negative entry counts from the end.]],
  params = { INDEX },
  length_like = "index",
  dtypes = EVERY,
})

op "gather" (along_an_axis {
  doc = [[For each entry of the index, the element of self that has the entry as its position along
    the axis, and the entry's own position on the other axes. A negative entry counts from the
    end.]],
  params = { INDEX },
  shape_like = { "index" },
  dtypes = EVERY,
})

op "index_add" (along_an_axis {
  doc = [[Adds alpha times each slice of source to the slice of self that a 1-D index names.
    Integers wrap, and need a whole alpha.]],
  params = { INDEX, "tensor source", "scalar alpha = 1" },
  dtypes = EVERY,
  inplace = true,
})

op "index_copy" (along_an_axis {
  doc = [[Replaces the slices of self that a 1-D index names by those of source. Of repeated entries
    the last wins.]],
  params = { INDEX, "tensor source" },
  dtypes = EVERY,
  inplace = true,
})

op "index_fill" (along_an_axis {
  doc = "Fills the slices of self that a 1-D index names with a value, which must fit the dtype.",
  params = { INDEX, "scalar value" },
  dtypes = EVERY,
  inplace = true,
})

op "scatter" (along_an_axis {
  doc = [[Replaces the elements of self that gather would read by those of src. Of repeated entries
    the last wins.]],
  params = { INDEX, "tensor src" },
  dtypes = EVERY,
  inplace = true,
})

op "scatter_add" (along_an_axis {
  doc = "Adds the elements of src, in order, to those of self that gather would read.",
  params = { INDEX, "tensor src" },
  dtypes = SUMMABLE,
  inplace = true,
})

op "scatter_reduce" (along_an_axis {
  doc = [[Reduces the elements of src into those of self that gather would read. An element that no
    entry names stays as it is. NaN wins in amax and amin. A mean of integers is their exact sum
    over their count, rounded down.]],
  params = {
    INDEX,
    "tensor src",
    { "str reduce", choices = { "sum", "prod", "mean", "amax", "amin" } },
    "bool include_self = true",
  },
  dtypes = WIDE,
})

op "cross" (along_an_axis {
  doc = "Cross product along an axis of size 3. The other axes broadcast.",
  params = { "tensor other" },
  shape_like = { "self", "other" },
  dim_offset = 1,
  dim_default = -1,
  dtypes = WIDE,
})

op "renorm" (along_an_axis {
  doc = [[Scales down each slice along an axis whose p-norm is above maxnorm, so that it has that
    norm. p must be above 0, and may be infinite.]],
  params = { "float p", { "float maxnorm", min = 0 } },
  dim_offset = 1,
  dtypes = { "float32", "float64" },
})

op "diff" {
  doc = [[Differences between neighbours along an axis, taken n times over. Integers wrap, and bools
    give whether they differ.]],
  params = { { "int n = 1", min = 0, c_name = "times" } },
  dim_offset = 1,
  dim_default = -1,
  single_dim = true,
  reduce = false,
  length = "size - n",
  kernel = "tensor",
  dtypes = EVERY,
}

op "roll" (rearranging {
  doc = "Shifts the elements along each of dims. Those that leave at one end enter at the other.",
  params = { "int[] shifts", { "dim[] dims", repeats = true } },
  shape_like = SELF,
})

op "rot90" (rearranging {
  doc = "Rotates by k quarter turns, from the first of two axes towards the second.",
  params = { "int k = 1", "dim[] dims = (0, 1)" },
})

op "diag_embed" (rearranging {
  doc = "Lays the last axis along a diagonal of two new axes, which hold zeros elsewhere.",
  params = {
    "int offset = 0",
    { "dim dim1 = -2", added_axes = 1 },
    { "dim dim2 = -1", added_axes = 1 },
  },
})

op "diagonal_scatter" (rearranging {
  doc = "A copy of self in which the elements of the view diagonal are those of src.",
  params = { "tensor src", "int offset = 0", "dim dim1 = 0", "dim dim2 = 1" },
  shape_like = SELF,
})
