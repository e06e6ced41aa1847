-- The ops of layers.c, which runs wherever a plain kernel should.
module { prefix = "nn" }

local function declare(name, description)
  description.doc, description.dtypes = "A test.", { "float32" }
  op(name)(description)
end

declare("softmax", {
  params = { { "tensor? bias", absent = 0 } },
  reduce = false,
  strides = { self = { "index" } },
  formula = "weight = exp(self + bias - amax(self + bias))  result = weight / sum(weight)",
})

declare("norm", { extended_range = true, backward = true, formula = "sqrt(sum(self^2))" })

declare("attend", {
  self = "tensor self[d]",
  params = { "tensor keys[t, d]", "tensor values[t, d]" },
  returns = { "result[d]" },
  strides = { keys = { "t" }, values = { "t" } },
  formula = "weight = exp(sum(self * keys, d))  result = sum(weight * values, t) / sum(weight, t)",
})

declare("matvec_blocks", {
  self = { "tensor q[m, b, j]", dtype = "int8" },
  params = { { "tensor scale[m, b]", dtype = "float16" }, { "tensor x[b, j]", dtype = "int8" } },
  axes = { j = 32 },
  returns = { "float32 result[m]" },
  strides = { q = { "b" }, scale = { "b" } },
  formula = "sum(scale * sum(q * x, j), b)",
})

declare("lookup", {
  self = "tensor self[v]",
  params = { { "tensor ids[k]", dtype = "int64" } },
  returns = { "result[k]" },
  formula = "self[ids]",
})

declare("move_max", {
  params = { { "int window", min = 1 } },
  single_dim = true,
  reduce = false,
  axes = { k = "window" },
  formula = "amax(self[index - k, else -inf], k)",
})

declare("count_equal", {
  params = { { "tensor labels", dtype = "int64" } },
  formula = "sum(self * (index == labels))",
})

pointwise "narrow" {
  doc = "A test.",
  dtypes = { "float64" },
  returns = { "float16 half", "bfloat16 brain", "int8 byte" },
  formula = "half = self  brain = self  byte = self",
}

pointwise "later" { doc = "A test.", dtypes = { "float32" }, formula = "self", unconfirmed = "all" }
