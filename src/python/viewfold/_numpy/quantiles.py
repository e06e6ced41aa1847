"""NumPy's quantiles. The methods are those of Hyndman and Fan (1996), and four of NumPy's own.

One quantile by a method that the stock op has needs only a selection. For anything else the lanes
are sorted once, and each quantile is read off them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _stock_numpy as ops
from .._native import ArgumentError, DTypeError, OutOfRangeError, ShapeError
from .arguments import (
    BOOL,
    FLOAT64,
    INDEX,
    Array,
    Axes,
    DType,
    Out,
    as_array,
    convert,
    deliver,
    has_nan,
    is_python_number,
    reduced_shape,
    several_axes,
)
from .moments import nanmean
from .ordering import lanes_of, review_all_nan
from .reductions import ALONG_AXIS
from .shortcuts import FLOATS, shortcut

# From a lane's length n and the fraction q, a position in the sorted lane.
Method = Callable[[Array, Array], Any]


def continuous(alpha: float, beta: float) -> Method:
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


def halfway(position: Array) -> Any:
    return (ops.floor(position) + ops.ceil(position)) / 2


def averaged_inverted_cdf(n: Array, q: Array) -> Any:
    """As inverted_cdf, but halfway to the next element where q is at a step."""
    position = n * q - 1
    return ops.where(position % 1 == 0, position + 0.5, ops.ceil(position))


def closest_observation(n: Array, q: Array) -> Any:
    """A tie goes to the even rank, counted from 1."""
    return ops.round(n * q) - 1


# These give whole positions, and so an element of the array in its own dtype.
DISCRETE: dict[str, Method] = {
    "inverted_cdf": lambda n, q: ops.ceil(n * q - 1),
    "closest_observation": closest_observation,
    "lower": lambda n, q: ops.floor((n - 1) * q),
    "higher": lambda n, q: ops.ceil((n - 1) * q),
    "nearest": lambda n, q: ops.round((n - 1) * q),
}
METHODS: dict[str, Method] = DISCRETE | {
    "averaged_inverted_cdf": averaged_inverted_cdf,
    "interpolated_inverted_cdf": continuous(0, 1),
    "hazen": continuous(1 / 2, 1 / 2),
    "weibull": continuous(0, 0),
    "linear": lambda n, q: (n - 1) * q,
    "median_unbiased": continuous(1 / 3, 1 / 3),
    "normal_unbiased": continuous(3 / 8, 3 / 8),
    "midpoint": lambda n, q: halfway((n - 1) * q),
}
STOCK_METHODS = ("linear", "lower", "higher", "nearest", "midpoint")


def result_dtype(array: Array, q: ArrayLike, method: str) -> DType:
    given = as_array(q).dtype
    if method in DISCRETE or (method == "linear" and given.kind != "f"):
        return array.dtype
    if array.dtype == BOOL:
        raise DTypeError(f"the method {method!r} interpolates, which bools cannot be")
    if is_python_number(q):
        return array.dtype if array.dtype.kind == "f" else FLOAT64
    return np.promote_types(array.dtype, given if given.kind == "f" else FLOAT64)


# ---- Reading quantiles off sorted lanes. The last axis runs through the fractions. ----


def interpolate(low: Array, high: Array, fraction: Array) -> Any:
    """Works from the nearer end, so that the results rise with the fraction and meet both ends.
    Where the distance is not finite, the ends are weighted instead."""
    low, high, rest = convert(low, FLOAT64), convert(high, FLOAT64), ops.sub(1, fraction)
    distance = ops.sub(high, low)
    from_low, from_high = (
        ops.add(low, ops.mul(distance, fraction)),
        ops.sub(high, ops.mul(distance, rest)),
    )
    weighted = ops.where(fraction == 0, low, ops.add(ops.mul(low, rest), ops.mul(high, fraction)))
    return ops.where(
        ops.isfinite(distance), ops.where(fraction < 0.5, from_low, from_high), weighted
    )


def by_method(lanes: Array, fractions: Array, method: str, interpolates: bool) -> Any:
    """Leaves out NaN, which sorts last."""
    ordered = ops.sort(lanes).values
    counts = ops.sum(ops.eq(ordered, ordered), -1, True)
    positions = METHODS[method](convert(counts, fractions.dtype), fractions)
    positions = ops.maximum(ops.minimum(convert(positions, FLOAT64), counts - 1), 0)
    low = ops.gather(ordered, -1, convert(ops.floor(positions), INDEX))
    if not interpolates:
        return low
    high = ops.gather(ordered, -1, convert(ops.ceil(positions), INDEX))
    return interpolate(low, high, positions % 1)


def by_weight(lanes: Array, fractions: Array, weights: Array, skips_nan: bool) -> Any:
    """The first element at which the running share of the weights reaches each fraction."""
    ordered, indices = ops.sort(lanes)
    weights = ops.gather(convert(weights, FLOAT64), -1, indices)
    if skips_nan:
        # A lane of nothing but NaN keeps some weight, and so gives NaN.
        weights = ops.where(ops.isnan(ordered), ops.isnan(ordered[..., :1]), weights)
    running = ops.cumsum(weights, -1)
    shares = convert(ops.div(running, running[..., -1:]), fractions.dtype)
    if has_nan(shares):
        raise ArgumentError("Weights included NaN, inf or were all zero.")
    shares = ops.where(ops.eq(shares, 0), -1, shares)  # What has no weight is not even the least.
    positions = np.empty((*lanes.shape[:-1], fractions.size), INDEX)
    for i, fraction in enumerate(fractions):
        ops.count_nonzero(ops.lt(shares, fraction), -1, out=positions[..., i])
    return ops.gather(ordered, -1, positions)


# ---- The functions ----


def as_fractions(q: ArrayLike) -> Array:
    fractions = as_array(q)
    if not ops.all(ops.logical_and(ops.ge(fractions, 0), ops.le(fractions, 1))):
        raise ArgumentError("Quantiles must be in the range [0, 1]")
    return convert(fractions, fractions.dtype if fractions.dtype == np.float32 else FLOAT64)


def as_weights(weights: ArrayLike, array: Array, axis: Axes, method: str) -> Array:
    """The weights, laid out as `lanes_of` lays out the array."""
    if method != "inverted_cdf":
        raise ArgumentError(f"Only method 'inverted_cdf' supports weights. Got: {method}.")
    given, axes = as_array(weights), several_axes(axis, array.ndim)
    if ops.any(ops.lt(given, 0)):
        raise ArgumentError("Weights must be non-negative.")
    if given.shape == array.shape:
        return lanes_of(given, axes)
    if axis is None:
        raise ArgumentError("Axis must be specified when shapes of a and weights differ.")
    if given.shape != tuple(array.shape[at] for at in axes):
        raise ShapeError(
            "Shape of weights must be consistent with shape of a along specified axis."
        )
    return np.broadcast_to(ops.reshape(given, -1), (*reduced_shape(array, axes, False), given.size))


def quantiles_of(
    lanes: Array,
    fractions: Array,
    method: str,
    dtype: DType,
    weights: Array | None,
    skips_nan: bool,
) -> Any:
    interpolates = dtype.kind == "f" and method not in DISCRETE
    is_one_double = fractions.size == 1 and fractions.dtype == FLOAT64
    if weights is not None:
        found = by_weight(lanes, fractions, weights, skips_nan)
    elif is_one_double and method in STOCK_METHODS and dtype.kind == "f":
        kernel = ops.nanquantile if skips_nan else ops.quantile
        return kernel(convert(lanes, dtype), fractions[0], -1, True, method)
    else:
        found = by_method(lanes, fractions, method, interpolates)
    if skips_nan or not has_nan(lanes):
        return found
    return ops.where(ops.any(ops.isnan(lanes), -1, True), np.nan, found)


def find_quantiles(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes,
    out: Out,
    method: str,
    keepdims: bool,
    weights: ArrayLike | None,
    skips_nan: bool,
) -> Any:
    array, fractions = as_array(a), as_fractions(q)
    axes = several_axes(axis, array.ndim)
    if method not in METHODS:
        raise ArgumentError(f"{method!r} is not a valid method. Use one of: {', '.join(METHODS)}")
    if skips_nan and array.size == 0:
        return nanmean(a, axes, out=out, keepdims=keepdims)
    lanes = lanes_of(array, axes)
    if lanes.shape[-1] == 0:
        raise OutOfRangeError("an axis without elements has no quantiles")
    dtype = result_dtype(array, q, method)
    shares = None if weights is None else as_weights(weights, array, axis, method)
    found = quantiles_of(lanes, ops.reshape(fractions, -1), method, dtype, shares, skips_nan)
    if skips_nan:
        review_all_nan(found, array, axes)
    shape = fractions.shape + reduced_shape(array, axes, keepdims)
    return deliver(convert(ops.reshape(ops.movedim(found, -1, 0), shape), dtype), a, out)


ROLES = ALONG_AXIS | {"q": ("q", (float, int)), "method": ("interpolation", (str,))}


@shortcut("quantile", FLOATS, ROLES)
def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Any:
    """As numpy.quantile: the values at the fractions q of the way through the sorted elements."""
    return find_quantiles(a, q, axis, out, method, keepdims, weights, skips_nan=False)


@shortcut("nanquantile", FLOATS, ROLES, review=review_all_nan)
def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Any:
    """As numpy.nanquantile: the quantiles over the axes, leaving out NaN."""
    return find_quantiles(a, q, axis, out, method, keepdims, weights, skips_nan=True)
