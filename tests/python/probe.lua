-- Ops that tell the Python tests what reached their kernels.
module { prefix = "probe" }

op "report" {
  doc = 'Fails with its arguments: 100% "as they came", naïvely.',
  params = {
    "int count = -3",
    "float ratio = 0.5",
    "bool flag = true",
    'str label = "it\'s"',
    "int? limit",
    "float? scale",
    "scalar amount = 7",
    "int[] steps = (1, 2)",
    "float[] weights = (0.25, 2)",
  },
  dim_offset = 9,
  dtypes = { "float64" },
}

op "ends" {
  doc = "The first and the last element.",
  returns = { "first", "last" },
  single_dim = true,
  allow_empty = false,
  dtypes = { "float64" },
}

op "converse" {
  doc = "Writes a byte to one file descriptor, and gives 1 if the other answers in time.",
  params = { "int question", "int answer", "int milliseconds" },
  dim_offset = 3,
  dtypes = { "float64" },
}

op "padded" {
  doc = "Zeros, one more than self has if its size is 7.",
  dim_offset = false,
  kernel = "tensor",
  shape = true,
  dtypes = { "float64" },
}
op "misdescribed" {
  doc = "The same, but it claims the shape of self.",
  dim_offset = false,
  kernel = "tensor",
  shape = true,
  shape_like = { "self" },
  dtypes = { "float64" },
}

view "backwards" { doc = "An axis in reverse.", params = { "dim dim = 0" } }

-- ---- Formulas with gradients, one for each kind of operand and result ----

op "standardise" {
  doc = "Has optional tensors, and results of two shapes.",
  params = { { "tensor? weight", absent = 1 }, { "tensor? bias", absent = 0 } },
  dim_offset = 2,
  dim_default = -1,
  reduce = false,
  returns = { "result", "mean" },
  dtypes = { "float64" },
  backward = true,
  formula = [[
    mean = mean(self)
    result = (self - mean) * rsqrt(mean((self - mean)^2)) * weight + bias
  ]],
}

op "pick" {
  doc = "Has tensors with a value per lane. The first has no gradient.",
  params = {
    { "tensor label", dtype = "int64", per_lane = true },
    { "tensor scale", per_lane = true },
  },
  dim_offset = 2,
  dim_default = -1,
  dtypes = { "float64" },
  backward = true,
  formula = "sum(where(index == label, self, 0)) * scale",
}

pointwise "gate" {
  doc = "Has a self without a gradient, and results of two dtypes.",
  self = { "tensor open", dtype = "bool" },
  params = { "tensor value", "float leak = 0.5" },
  returns = { "result", "bool positive" },
  dtypes = { "float64" },
  backward = true,
  formula = [[
    result = where(open, value^2, leak * value)
    positive = value > 0
  ]],
}

op "quantize" {
  doc = "Has a float result after one of integers.",
  dim_default = -1,
  reduce = false,
  returns = { "int8 levels", "scale" },
  dtypes = { "float64" },
  backward = true,
  formula = "scale = amax(abs(self)) / 127  levels = round(self / scale)",
}

pointwise "powers" {
  doc = "Has a gradient for its first result alone.",
  returns = { "square", "cube" },
  dtypes = { "float64" },
  formula = "square = self^2  cube = self^3",
}
pointwise "powers_backward" { gradient_of = "powers", formula = "2 * self * grad" }

-- ---- Backward ops that have backward ops ----

pointwise "wave" {
  doc = "Has two gradients, so its second derivative takes a seed for each.",
  params = { { "tensor? height", absent = 1 } },
  dtypes = { "float64" },
  backward = "wave_backward",
  formula = "height * sin(self)",
}
pointwise "wave_backward" {
  doc = "Has a backward op only for all its results.",
  params = { "tensor seed", { "tensor? height", absent = 1 } },
  returns = { "grad_self", "grad_height" },
  dtypes = { "float64" },
  formula = "grad_self = seed * height * cos(self)  grad_height = seed * sin(self)",
}
pointwise "wave_backward_backward" { gradient_of = "wave_backward", all_results = true }

op "cubes" {
  doc = "Reduces, so the gradient of its seed is per lane.",
  dtypes = { "float64" },
  backward = "cubes_backward",
  formula = "sum(self^3)",
}
op "cubes_backward" {
  doc = "Has one result, and so a plain backward op.",
  params = { { "tensor seed", per_lane = true }, "bool keepdim = false" },
  dim_offset = 1,
  reduce = false,
  dtypes = { "float64" },
  backward = true,
  formula = "3 * self^2 * seed",
}

op "amplify" {
  doc = "Flattens, so the gradient of its seed has another shape than self.",
  single_dim = true,
  reduce = false,
  dtypes = { "float64" },
  backward = "amplify_backward",
  formula = "self * sum(self)",
}
op "amplify_backward" {
  doc = "Takes a seed of one axis beside a self of several.",
  params = { "tensor seed" },
  single_dim = true,
  dim_offset = 1,
  reduce = false,
  dtypes = { "float64" },
  backward = true,
  formula = "seed * sum(self) + sum(seed * self)",
}

for _, name in ipairs { "pass", "name" } do
  pointwise(name) { doc = "PyTorch refuses its name.", dtypes = { "float64" }, formula = "self" }
end
