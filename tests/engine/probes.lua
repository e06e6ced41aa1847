-- Lane ops of the kinds that no stock op is. Each result depends on the order of the elements.
module { prefix = "probe" }

op "digest" {
  doc = "A weighted sum of the lane, its length, and its last element. It refuses `poison`.",
  params = { "int poison = -1" },
  keepdim_offset = 1,
  returns = { "int64 sum", "int32 length", "last" },
  dtypes = { "int32" },
}

op "reversed" {
  doc = "The lane backwards.",
  reduce = false,
  inplace = true,
  dtypes = { "int32" },
}

op "padded" {
  doc = "The lane, and then `extra` elements that count from 1.",
  params = { "int extra" },
  single_dim = true,
  reduce = false,
  length = "size + extra",
  dtypes = { "int32" },
}
