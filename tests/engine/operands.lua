-- Handwritten kernels whose operands and results have dtypes, lengths and roles of their own.
module { prefix = "own" }

local function fold(name, term, description)
  description.doc = "A sum of terms that totals.h picks."
  description.kernel, description.header = "fold", "totals.h"
  description.defines = { [term] = true }
  op(name)(description)
end

local LABELS = { { "tensor labels", dtype = "int64" } }

fold("magnitude", "MAGNITUDES", { dtypes = { "int32" }, integers = "widen" })
fold("weighted", "PRODUCTS", {
  params = { { "tensor w", dtype = "float32" } },
  dtypes = { "int32", "float32" },
})
fold("matches", "MATCHES", { params = LABELS, dtypes = { "float32", "float64" } })
fold("narrow_matches", "MATCHES", { params = LABELS, dtypes = { "float32" } })
fold("wide_sum", "ELEMENTS", { wide = true, returns = { "float64 sum" }, dtypes = { "float32" } })
fold("tally", "TALLIES", {
  params = { "tensor p", "tensor q", "tensor r", "tensor t", "tensor u", "tensor v", "tensor w" },
  dtypes = { "float64" },
})
fold("positions", "POSITIONS", { indexed = true, reduce = false, dtypes = { "float32" } })

pointwise "modf" {
  doc = "The fraction of each element times a factor, and its whole part.",
  params = { { "tensor? factor", absent = 1 } },
  returns = { "fraction", "int32 whole" },
  dtypes = { "float32" },
  header = "parts.h",
}

op "weighted_median" {
  doc = "The least element that has half of the weight at or below it.",
  params = { { "tensor? weight", dtype = "float64", absent = 1 } },
  allow_empty = false,
  dtypes = { "int64", "float32" },
  header = "weighted_median.h",
}

op "searchsorted" {
  doc = "For each element, how many of the sorted edges are below it.",
  params = { { "tensor edges", own_length = true } },
  single_dim = true,
  reduce = false,
  returns = { "int64 positions" },
  dtypes = { "float64" },
}

op "quantiles" {
  doc = "Several quantiles of each lane, each the nearest element from below.",
  params = { { "float[] q", min = 0, max = 1 } },
  single_dim = true,
  reduce = false,
  allow_empty = false,
  length = "#q",
  dtypes = { "float64" },
}

op "window_sums" {
  doc = "The sum of every step-th window that fits.",
  params = { { "int window", min = 1, max = "size / 2" }, "int step" },
  single_dim = true,
  reduce = false,
  length = "(size - window) / step + 1",
  dtypes = { "float64" },
}

op "pick" {
  doc = "The element at each lane's own position, times its weight if there are weights.",
  params = { { "tensor at", dtype = "int64", per_lane = true }, "tensor? weight" },
  dtypes = { "float64" },
}

view "between" {
  doc = "The part of the first axis between two fractions of its size.",
  params = { { "float[] ends", min = 0, max = 1 } },
}
