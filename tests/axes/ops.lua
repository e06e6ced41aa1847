-- Ops and views with named axes, subscripts and recurrences, one of each shape that the rest of the
-- runtime must handle. shaped.lua makes them a module of the library, and twin.lua one that stands
-- alone.

local function described(description)
  description.doc = "For the tests."
  description.dtypes = { "float32" }
  return description
end

op "product" {
  doc = "A product of matrices.",
  self = "tensor self[m, k]",
  params = { "tensor other[k, c]" },
  returns = { "result[m, c]" },
  dtypes = { "float64" },
  formula = "sum(self * other, k)",
  inplace = true,
  backward = 2,
}

op "scale_groups" (described {
  self = "tensor self[(g, c)]",
  params = { "int groups", { "tensor? gain[g] = None", absent = 1 } },
  axes = { g = "groups" },
  returns = { "result[(g, c)]", "peak[g]" },
  formula = [[
    result = self * gain
    peak = amax(self, c)
  ]],
})

op "rows_at" (described {
  self = "tensor self[v, d]",
  params = { { "tensor ids[]", dtype = "int64" } },
  returns = { "result[d]" },
  formula = "self[v = ids]",
  backward = true,
})

op "steps" (described {
  self = "tensor self[i]",
  params = { "tensor weight[i]", "tensor offset[]" },
  single_dim = true,
  dim_offset = 2,
  dim_default = -1,
  axes = { o = "#i - 1" },
  returns = { "result[o]", "weighted[i]" },
  formula = [[
    weighted = self * weight + offset
    result = weighted[o + 1] - weighted[o]
  ]],
  backward = true,
})

op "decay" (described {
  params = { "float rate" },
  single_dim = true,
  reduce = false,
  dim_offset = 1,
  dim_default = -1,
  formula = "result = self + rate / 4 * result[index - 1, else 0]",
})

op "window_sum" (described {
  params = { { "int window", min = 1 } },
  single_dim = true,
  reduce = false,
  dim_offset = 1,
  dim_default = -1,
  axes = { k = "window" },
  formula = "sum(self[index - k, else 0], k)",
})

-- More tensors than the engine for lanes takes.
local terms, declared = { "self" }, {}
for number = 1, 6 do
  terms[number + 1], declared[number] = "x" .. number, "tensor x" .. number
end
op "total_of_seven" (described {
  params = declared,
  single_dim = true,
  formula = "sum(" .. table.concat(terms, " + ") .. ")",
  backward = true,
})

view "windows" {
  doc = "Windows that may overlap.",
  self = "tensor self[t, c]",
  params = { { "int width", min = 1 } },
  axes = { k = "width", o = "#t - width + 1" },
  returns = { "result[o, k, c]" },
  formula = "self[t = o + k]",
}

view "backwards" {
  doc = "The last axis from its end.",
  self = "tensor self[t]",
  returns = { "result[t]" },
  formula = "self[#t - 1 - t]",
}

view "merged" {
  doc = "Joins the first and the last of three axes.",
  self = "tensor self[h, t, d]",
  returns = { "result[t, (h, d)]" },
  may_copy = true,
  formula = "self",
}
