-- Ops and views with named axes, subscripts and recurrences, for test_named.c.
module { prefix = "named" }

local function declare(name, description)
  description.doc, description.dtypes = "A test.", description.dtypes or { "float32" }
  op(name)(description)
end

local function integers(tensor)
  return { tensor, dtype = "int64" }
end

--- An op from self[t] to result[t].
local function series(name, description)
  description.self, description.returns = "tensor self[t]", { "result[t]" }
  declare(name, description)
end

declare("project", {
  self = "tensor self[(h, d)]",
  params = { "tensor weight[m, d]" },
  returns = { "result[h, m]" },
  backward = true,
  formula = "sum(self * weight, d)",
})
declare("lookup", {
  self = "tensor self[v]",
  params = { integers("tensor ids[k]") },
  returns = { "result[k]" },
  backward = true,
  formula = "self[ids]",
})
declare("strided", {
  self = "tensor self[t]",
  params = { "int start", "int step", "int count" },
  axes = { o = "count" },
  returns = { "result[o]" },
  formula = "self[start + o * step]",
})
declare("padded", {
  self = "tensor self[t]",
  params = { "int start", "int step", "int count" },
  axes = { o = "count" },
  returns = { "result[o]" },
  backward = true,
  formula = "self[start + o * step, else -1]",
})
declare("totals", {
  self = "tensor self[t]",
  params = { integers("tensor labels[t]"), "int groups" },
  axes = { g = "groups" },
  returns = { "total[g]", "peak[g]" },
  formula = "total = sum(self, t, where = labels == g)  peak = amax(self, t, where = labels == g)",
})
declare("spreads", {
  self = "tensor self[t]",
  params = { integers("tensor labels[t]") },
  axes = { g = 1 },
  returns = { "centre[g]", "spread[g]" },
  formula = [[
    centre = mean(self, t, where = labels == g)
    spread = var(self, t, where = labels == g)
  ]],
})
declare("moments", {
  self = "tensor self[i, j]",
  returns = { "total[]", "centre[]", "spread[]", "columns[j]", "top[]" },
  formula = [[
    total = sum(self, i, j)  centre = mean(self, i, j)  spread = var(self, i, j)
    columns = sum(self, i)  top = amax(self, i, j)
  ]],
})
declare("distance", {
  self = "tensor self[i, d]",
  params = { "tensor other[j, d]" },
  returns = { "result[i, j]" },
  extended_range = true,
  backward = true,
  formula = "sqrt(sum((self - other)^2, d))",
})
declare("blocks", {
  self = { "tensor q[m, b, j]", dtype = "int8" },
  params = { "tensor scale[m, b]", { "tensor x[b, j]", dtype = "int8" } },
  axes = { j = 32 },
  returns = { "float32 result[m]" },
  formula = "sum(scale * sum(q * x, j), b)",
})
declare("nibbles", {
  self = { "tensor q[m, b, j]", dtype = "uint8" },
  params = { { "tensor x[b, (h, j)]", dtype = "int8" } },
  axes = { h = 2, j = 16 },
  returns = { "int32 result[m, b]" },
  formula = "sum((((q >> 4 * h) & 15) - 8) * x, h, j)",
})
declare("bytes", {
  self = { "tensor a[m, j]", dtype = "int8" },
  params = { { "tensor b[j]", dtype = "int8" }, { "tensor u[m, j]", dtype = "uint8" } },
  returns = { "int64 plain[m]", "int64 centred[m]", "int64 wide[m]" },
  formula = "plain = sum(a * b, j)  centred = sum(b * (u - 128), j)  wide = sum((u - 127) * b, j)",
})
declare("decays", {
  self = "tensor self[t, c, s]",
  returns = { "result[t, c, s]" },
  formula = "result = exp(-abs(self)) * result[t = t - 1, else 1] + self",
})
declare("eight", {
  self = "tensor self[t]",
  params = {
    "tensor a[t]", "tensor b[t]", "tensor c[]", "tensor d[k]",
    "tensor e[k]", "tensor f[t]", "tensor g[]",
  },
  returns = { "result[t]" },
  backward = true,
  formula = "self * a + b * c + sum(d * e, k) + f[t - 1, else g]",
})

series("flip", { inplace = true, formula = "self[#t - 1 - t]" })
series("shift", { params = { "int by" }, backward = true, formula = "self[t + by, else -1]" })
series("permute", {
  params = { integers("tensor ids[t]") },
  backward = true,
  formula = "self[ids, else -1]",
})
series("running", { formula = "result = result[t - 1, else 0] + self[t - 1, else 0]" })
series("far_steps", {
  backward = true,
  formula = [[
    ahead = ahead[t + 9223372036854775807, else 1] + self
    result = result[t - 9223372036854775807, else ahead] + result[t - 4294967297, else 2]
  ]],
})
series("moving_sum", {
  params = { "int window" },
  axes = { k = "window" },
  formula = "sum(self[t - k, else 0], k)",
})
series("moving_var", {
  params = { "int window" },
  axes = { k = "window" },
  formula = "var(self[t - k, else 0], k, where = t - k >= 0)",
})
series("busy", {
  params = { "int count" },
  axes = { k = "count" },
  formula = "sum(sin(self * k), k)",
})
series("matches", {
  params = { integers("tensor ids[t]"), "int wanted" },
  formula = "where(ids == t or t + wanted == 1, self, 0)",
})

-- Every name here is one that C or the loops have a use for.
declare("clashing", {
  self = "tensor self[for, lane, (u, v)]",
  params = { "tensor nest[lane, count]", "int steps", "float sums" },
  axes = { v = 2, int = "steps" },
  returns = { "totals[for, count]" },
  backward = true,
  formula = [[
    cells = sum(self * nest, lane, u, v)
    n_lane = n_lane[for = for - 1, else 0] + cells
    totals = n_lane * sums + amax(int, int)
  ]],
})

view "frames" {
  doc = "A test.",
  self = "tensor self[t]",
  params = { "int start", "int hop", "int count", "int width" },
  axes = { o = "count", k = "width" },
  returns = { "result[o, k]" },
  formula = "self[start + o * hop + k]",
}

for name, may_copy in pairs { joined = false, joined_or_copied = true } do
  view(name) {
    doc = "A test.",
    self = "tensor self[i, (j, k)]",
    params = { "int width" },
    axes = { k = "width" },
    returns = { "result[j, (i, k)]" },
    may_copy = may_copy,
    formula = "self",
  }
end
