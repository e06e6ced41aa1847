-- All the arithmetic of a Llama, one token at a time.

module { prefix = "nn" }

local FLOATS = { "float32" }

op "embed" {
  doc = "A token's row of the table.",
  self = "tensor table[v, d]",
  params = { "int token" },
  returns = { "result[d]" },
  dtypes = FLOATS,
  formula = "table[v = token]",
}

op "rms_norm" {
  doc = "Scales a vector to a root mean square of 1, and then by weight.",
  self = "tensor x[d]",
  params = { "tensor weight[d]" },
  returns = { "result[d]" },
  dtypes = FLOATS,
  formula = "x * rsqrt(mean(x^2, d) + 1e-5) * weight",
}

op "matvec" {
  doc = "A matrix times a vector.",
  self = "tensor matrix[m, k]",
  params = { "tensor x[k]" },
  returns = { "result[m]" },
  dtypes = FLOATS,
  formula = "sum(matrix * x, k)",
}

op "rope" {
  doc = "Turns each pair of a head's features by an angle that grows with the position.",
  self = "tensor x[h, f, p]",
  params = { "int position" },
  axes = { p = 2 },
  returns = { "result[h, f, p]" },
  dtypes = FLOATS,
  formula = [[
    angle = position * 10000^(-f / #f)
    result = x * cos(angle) + (2 * p - 1) * x[p = 1 - p] * sin(angle)
  ]],
}

op "attend" {
  doc = "Attention over the `t` tokens so far. The `g` queries of a group share the key head `h`.",
  self = "tensor queries[h, g, d]",
  params = { "tensor keys[t, h, d]", "tensor values[t, h, e]" },
  returns = { "result[h, g, e]" },
  dtypes = FLOATS,
  formula = [[
    score = sum(queries * keys, d) / sqrt(#d)
    weight = exp(score - amax(score, t))
    result = sum(weight * values, t) / sum(weight, t)
  ]],
}

op "swiglu" {
  doc = "Lets through as much of each feature as its gate says.",
  self = "tensor gate[d]",
  params = { "tensor x[d]" },
  returns = { "result[d]" },
  dtypes = FLOATS,
  formula = "gate * sigmoid(gate) * x",
}

op "add" {
  doc = "The sum of two vectors.",
  self = "tensor x[d]",
  params = { "tensor y[d]" },
  returns = { "result[d]" },
  dtypes = FLOATS,
  formula = "x + y",
}

op "argmax" {
  doc = "The token with the highest score.",
  self = "tensor logits[v]",
  returns = { "int64 token[]" },
  dtypes = FLOATS,
  formula = "argmax(logits, v)",
}

-- Quantised rows are ggml's: blocks of 32 small integers, with one scale for each block. The last
-- block of a row is filled up with zeros.

local BLOCKS = "(#k + 31) // 32"
local SCALES = { "tensor scale[m, b]", dtype = "float16" }
local BYTES = { { "tensor x[b, j]", dtype = "int8" }, { "tensor x_scale[b]", dtype = "float16" } }

op "quantize_q8_0" {
  doc = "A row as bytes from -127 to 127.",
  self = "tensor row[k]",
  axes = { b = BLOCKS, j = 32 },
  returns = { "int8 q[b, j]", "float16 scale[b]" },
  dtypes = FLOATS,
  formula = [[
    x = row[32 * b + j, else 0]
    scale = amax(abs(x), j) / 127
    q = where(scale == 0, 0, round(x / scale))
  ]],
}

op "quantize_q4_0" {
  doc = "A row as 4-bit numbers from -8 to 7, plus 8. A block's second half takes the high bits.",
  self = "tensor row[k]",
  axes = { b = BLOCKS, h = 2, j = 16 },
  returns = { "uint8 q[b, j]", "float16 scale[b]" },
  dtypes = FLOATS,
  formula = [[
    x = row[32 * b + 16 * h + j, else 0]
    high = amax(x, h, j)
    low = amin(x, h, j)
    scale = where(high > -low, high, low) / -8
    level = minimum(floor(where(scale == 0, 0, x / scale) + 8.5), 15)
    q = level[h = 0] + 16 * level[h = 1]
  ]],
}

op "matvec_q8_0" {
  doc = "A matrix in q8_0 times a vector in q8_0.",
  self = { "tensor q[m, b, j]", dtype = "int8" },
  params = { SCALES, BYTES[1], BYTES[2] },
  axes = { j = 32 },
  returns = { "float32 result[m]" },
  dtypes = FLOATS,
  formula = "sum(scale * x_scale * sum(q * x, j), b)",
}

op "matvec_q4_0" {
  doc = "A matrix in q4_0 times a vector in q8_0.",
  self = { "tensor q[m, b, j]", dtype = "uint8" },
  params = { SCALES, { "tensor x[b, h, j]", dtype = "int8" }, BYTES[2] },
  axes = { h = 2, j = 16 },
  returns = { "float32 result[m]" },
  dtypes = FLOATS,
  formula = [[
    weight = ((q >> 4 * h) & 15) - 8
    result = sum(scale * x_scale * sum(weight * x, h, j), b)
  ]],
}
