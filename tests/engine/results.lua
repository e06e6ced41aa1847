-- Ops with as many results, or as many gradients, as an op may have.
module { prefix = "many" }

pointwise "multiples" {
  doc = "Five operands and eight results, which are all the ports of a loop.",
  params = { "tensor a", "tensor b", "tensor c", "tensor d" },
  returns = { "r1", "r2", "r3", "r4", "r5", "r6", "r7", "int32 r8" },
  dtypes = { "float64" },
  formula = [[
    r1 = self + a  r2 = self + b  r3 = self + c  r4 = self + d
    r5 = self * a  r6 = self * b  r7 = self * c  r8 = self * d
  ]],
}

op "summary" {
  doc = "Results per element and per lane, in turn.",
  returns = { "share", "total", "least", "above", "most", "below", "int64 place", "centred" },
  reduce = false,
  allow_empty = false,
  dtypes = { "float64" },
  formula = [[
    total = sum(self)     share = self * total
    least = amin(self)    above = self - least
    most = amax(self)     below = most - self
    place = argmax(self)  centred = self - mean(self)
  ]],
}

op "total" {
  doc = "The sum of all elements of eight tensors, of which the k-th counts k times.",
  params = { "tensor b", "tensor c", "tensor d", "tensor e", "tensor f", "tensor h", "tensor k" },
  dim_offset = false,
  kernel = "tensor",
  dtypes = { "float64" },
}
op "total_backward" { gradient_of = "total", kernel = "tensor" }

pointwise "polynomial" {
  doc = "Its backward op has seven operands and six gradients.",
  params = { "tensor a", "tensor b", "tensor c", "tensor d", "tensor e" },
  dtypes = { "float64" },
  backward = true,
  formula = "a + self * (b + self * (c + self * (d + self * e)))",
}

pointwise "scale" {
  doc = "Has a backward op whose own backward op takes two gradients.",
  params = { "tensor factor" },
  dtypes = { "float64" },
  backward = "scale_backward",
  formula = "self * factor",
}
pointwise "scale_backward" {
  doc = "The gradient of scale.",
  params = { "tensor seed", "tensor factor" },
  returns = { "grad_self", "grad_factor" },
  dtypes = { "float64" },
  formula = "grad_self = seed * factor  grad_factor = seed * self",
}
pointwise "scale_backward_backward" { gradient_of = "scale_backward", all_results = true }
