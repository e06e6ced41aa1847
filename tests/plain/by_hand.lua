-- Ops and views whose C is in test_by_hand.c, with every type of parameter.
module {
  prefix = "own",
  tensor = "own_geometry",
  adapter = "bare_adapter.h",
  stock = { "as_strided", "reshape", "slice", "transpose" },
}

local function wrapped(name, description)
  description.doc, description.kernel, description.dtypes = "A test.", "tensor", { "float32" }
  op(name)(description)
end

-- Its parameters have the names of the wrapper's variables.
wrapped("moment", {
  params = { { "int shapes", min = 1, max = "size" }, "dtype? dtype", "tensor? lanes" },
  single_dim = true,
  dim_offset = 1,
  keepdim_offset = 4,
  returns = { "input", "int64 self_g" },
})

wrapped("pad", {
  params = { "tensor? like", { "int[] widths", min = 0 } },
  single_dim = true,
  reduce = false,
  shape = true,
})

wrapped("take", {
  params = { { "tensor at", dtype = "int64" }, "bool sparse = false" },
  single_dim = true,
  reduce = false,
  stock = "gather",
})

wrapped("guessed", { params = { "int k" }, unconfirmed = "the result's shape" })

view "swap" { doc = "A test.", stock = "transpose", params = { "dim a", "dim b", "bool copy" } }

view "halves" { doc = "A test.", params = { "dim dim" }, list = true }

-- Its name is a keyword of C.
view "switch" {
  doc = "A test.",
  params = {
    { "int? offset", max = 9 },
    { "float scale", min = 0 },
    "bool? flag",
    "dim? along",
    { 'str mode = "wrap"', choices = { "clip", "wrap" } },
    "str? closure",
    "scalar fill",
    { "float[] weights", max = 1 },
    "dtype? as",
  },
}
