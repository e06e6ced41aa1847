-- Each function of the vector layer as an op, for test_vector_math.c.
module { prefix = "layer" }

local FLOATS = { "float32", "float64" }
local ALL = { "int32", "int64", "uint64", "float32", "float64" }
local HEADER = "layer_functions.h"

for _, name in ipairs {
  "sqrt", "rsqrt", "exp", "exp_nonpositive", "expm1", "log", "log1p", "sin", "cos", "tanh",
  "sigmoid", "erf", "floor", "ceil", "trunc", "round", "exp2", "log2", "erfc", "tan",
} do
  pointwise(name) { doc = "vf_vec_" .. name .. ".", dtypes = FLOATS, header = HEADER }
end

pointwise "one_plus_erf" {
  doc = "With the quicker erf.",
  dtypes = FLOATS,
  formula = "1 + erf(self)",
}
pointwise "pow" { doc = "vf_vec_pow.", params = { "tensor y" }, dtypes = FLOATS, header = HEADER }
pointwise "atan2" {
  doc = "vf_vec_atan2.", params = { "tensor y" }, dtypes = FLOATS, header = HEADER,
}
pointwise "sign" { doc = "vf_vec_sign.", dtypes = ALL, header = HEADER }

pointwise "is_finite" {
  doc = "vf_vec_is_finite.", returns = { "bool result" }, dtypes = ALL, header = HEADER,
}

pointwise "to_integer" {
  doc = "vf_ivec_from_vec.", returns = { "int64 result" }, dtypes = FLOATS, header = HEADER,
}
