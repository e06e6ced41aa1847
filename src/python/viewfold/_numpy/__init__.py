"""The functions of viewfold.numpy that have names of NumPy 2's or Bottleneck's, and their rules.

Each brings its arguments into the form that a stock op needs. NumPy itself only converts and copies
elements, and does arithmetic on positions.
"""

# fmt: off
# ruff: noqa: I001
from .matrices import matmul
from .moments import mean, nanmean, nanstd, nanvar, std, var
from .moving import (
    move_argmax, move_argmin, move_max, move_mean, move_median, move_min, move_rank, move_std,
    move_sum, move_var, push,
)
from .ordering import argsort, median, nanmedian, sort
from .pointwise import (
    abs, add, ceil, cos, exp, expm1, floor, isfinite, isnan, log, log1p, logical_and, logical_not,
    logical_or, maximum, minimum, pow, round, select, sign, sin, sqrt, tanh, where,
)
from .quantiles import nanquantile, quantile
from .reductions import (
    all, amax, amin, any, argmax, argmin, count_nonzero, cumprod, cumsum, max, min, nanargmax,
    nanargmin, nanmax, nanmin, nansum, prod, sum, vecdot, vector_norm,
)
from .shapes import cross, diagonal, diff, flip, reshape, roll, rot90, split, squeeze, transpose

__all__ = [
    "abs", "add", "all", "amax", "amin", "any", "argmax", "argmin", "argsort", "ceil", "cos",
    "count_nonzero", "cross", "cumprod", "cumsum", "diagonal", "diff", "exp", "expm1", "flip",
    "floor", "isfinite", "isnan", "log", "log1p", "logical_and", "logical_not", "logical_or",
    "matmul", "max", "maximum", "mean", "median", "min", "minimum", "move_argmax", "move_argmin",
    "move_max", "move_mean", "move_median", "move_min", "move_rank", "move_std", "move_sum",
    "move_var", "nanargmax", "nanargmin", "nanmax", "nanmean", "nanmedian", "nanmin", "nanquantile",
    "nanstd", "nansum", "nanvar", "pow", "prod", "push", "quantile", "reshape", "roll", "rot90",
    "round", "select", "sign", "sin", "sort", "split", "sqrt", "squeeze", "std", "sum", "tanh",
    "transpose", "var", "vecdot", "vector_norm", "where",
]
