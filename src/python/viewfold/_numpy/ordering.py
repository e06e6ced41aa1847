"""NumPy's sorts and medians."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _stock_numpy as ops
from .._native import ArgumentError
from .arguments import (
    Array,
    Axes,
    Axis,
    Out,
    as_array,
    deliver,
    has_nan,
    lane_length,
    like,
    one_axis,
    reduced_shape,
    several_axes,
    warn,
    with_axes_last,
)
from .moments import mean, nanmean
from .reductions import ALONG_AXIS, with_one_axis
from .shortcuts import ARRAY, AXIS, USUAL, shortcut

MIDDLE: dict[str, object] = {"q": 0.5, "interpolation": "midpoint"}


# ---- Sorting ----


def check_sort_options(kind: str | None, order: object, *flags: bool | None) -> None:
    """The kernel is stable, so it serves for every kind."""
    if order is not None:
        raise ArgumentError("Cannot specify order when the array has no fields.")
    if kind is not None and any(flag is not None for flag in flags):
        raise ArgumentError("kind cannot be given together with stable or descending")
    if kind is not None and not str(kind).lower().startswith(("q", "h", "m", "s")):
        raise ArgumentError(f"sort kind must be one of 'quick', 'heap', or 'stable' (got {kind!r})")


def sort_with_indices(array: Array, axis: int | None, descending: bool | None) -> tuple[Any, Any]:
    """NumPy puts NaN last in either direction, and the kernel takes it for the largest."""
    if descending and has_nan(array):
        negated, indices = ops.sort(ops.neg(array), axis)
        return ops.neg(negated), indices
    return ops.sort(array, axis, bool(descending))


@shortcut("sort", USUAL, {"a": ARRAY, "axis": AXIS})
def sort(
    a: ArrayLike,
    axis: Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> Any:
    """As numpy.sort: the elements along an axis in order, with NaN last."""
    check_sort_options(kind, order, stable, descending)
    array = as_array(a)
    if axis is None:
        array, axis = ops.reshape(array, -1), 0
    return like(a, sort_with_indices(array, one_axis(axis, array.ndim), descending)[0])


@shortcut("argsort", USUAL, {"a": ARRAY, "axis": AXIS})
def argsort(
    a: ArrayLike,
    axis: Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> Any:
    """As numpy.argsort: the indices that put the elements along an axis in order."""
    check_sort_options(kind, order, stable, descending)
    return like(a, sort_with_indices(*with_one_axis(as_array(a), axis), descending)[1])


# ---- Medians ----


def lanes_of(array: Array, axes: tuple[int, ...]) -> Array:
    """The array with the axes joined into one, which is the last."""
    shape = (*reduced_shape(array, axes, False), lane_length(array, axes))
    return np.asarray(ops.reshape(with_axes_last(array, axes), shape))


def review_all_nan(result: Any, a: Array, axis: Axes, **_: object) -> Any:
    """NumPy warns once for each lane."""
    if has_nan(result):
        warn("All-NaN slice encountered", ops.count_nonzero(ops.isnan(ops.nanmax(a, axis))))
    return result


def middle(a: ArrayLike, axis: Axes, out: Out, keepdims: bool, skips_nan: bool) -> Any:
    array = as_array(a)
    axes = several_axes(axis, array.ndim)
    if array.size == 0:
        return (nanmean if skips_nan else mean)(a, axes, out=out, keepdims=keepdims)
    kernel = ops.nanquantile if skips_nan else ops.quantile
    result = kernel(lanes_of(array, axes), 0.5, -1, interpolation="midpoint")
    if skips_nan:
        review_all_nan(result, array, axes)
    return deliver(ops.reshape(result, reduced_shape(array, axes, keepdims)), a, out)


@shortcut("quantile", USUAL, ALONG_AXIS, presets=MIDDLE)
def median(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:
    """As numpy.median: the middle element over the axes, or the mean of the two."""
    return middle(a, axis, out, keepdims, skips_nan=False)


@shortcut("nanquantile", USUAL, ALONG_AXIS, presets=MIDDLE, review=review_all_nan)
def nanmedian(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:
    """As numpy.nanmedian: the median over the axes, leaving out NaN."""
    return middle(a, axis, out, keepdims, skips_nan=True)
