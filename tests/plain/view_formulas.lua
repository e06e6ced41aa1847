-- Views that need no C. Between them they split, join, repeat, reverse and subscript axes.
local function formula(name, self, result, text, description)
  description.doc, description.formula = "A view of the tests.", text
  description.self, description.returns = "tensor self" .. self, { "result" .. result }
  view(name)(description)
end

formula("patches", "[(y, p), (x, q)]", "[y, x, p, q]", "self", {
  params = { "int width" },
  axes = { p = "width", q = "width" },
})

formula("heads", "[t, (part, h, d)]", "[h, t, d]", "self[part = which]", {
  params = { "int count", "int which" },
  axes = { part = 2, h = "count" },
})

formula("frames", "[t]", "[o, k]", "self[o * hop + k]", {
  params = { { "int width", max = "2 * hop" }, { "int hop", min = 1 } },
  axes = { k = "width", o = "(#t - width) / hop + 1" },
})

formula("antidiagonal", "[i, j]", "[k]", "self[i = k, j = #j - 1 - k]", { axes = { k = "#i" } })

formula("repeated", "[h, d]", "[(h, g), d]", "self", {
  params = { "int copies", "bool unread" },
  axes = { g = "copies" },
})

formula("merged", "[h, t, d]", "[(t, h, d)]", "self", { may_copy = true })

formula("stepped", "[offset]", "[k]", "self[first + k * step]", {
  params = { "int first", "int step", "int[] like" },
  axes = { k = "#like % step" },
})

formula("square", "[i, j]", "[j, i]", "self", { axes = { j = "#i" } })

formula("entry", "[i]", "[]", "self[at]", { params = { "int at" } })
