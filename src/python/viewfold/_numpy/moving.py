"""Bottleneck's statistics of a moving window, and its `push`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .. import _stock_numpy as ops
from .._native import ArgumentError, ShapeError
from .arguments import FLOAT64, Array, DType, as_array, as_integer, as_stored, convert, one_axis
from .shortcuts import ARRAY, FLOATS, shortcut

Count = SupportsIndex | None


@dataclass(frozen=True)
class Windows:
    """For each element of the array, that element and the `size` - 1 before it along the axis."""

    array: Array
    size: int
    min_count: int
    axis: int
    dtype: DType  # of every statistic, even of a position. Bottleneck keeps the byte order.

    @property
    def lanes(self) -> Array:
        """The array with the axis last."""
        return np.asarray(ops.movedim(self.array, self.axis, -1))

    def apply(self, kernel: Callable[..., Any], *options: int) -> Any:
        result = kernel(self.array, self.size, self.min_count, self.axis, *options)
        return convert(result, self.dtype)

    def counts(self) -> Any:
        """How many numbers each window of `lanes` has."""
        return ops.move_sum(ops.eq(self.lanes, self.lanes), self.size, 1)

    def finish(self, statistic: Any, counts: Any) -> Any:
        """Turns a statistic of `lanes` into the result, with NaN where numbers are too few."""
        lanes = ops.where(ops.ge(counts, self.min_count), convert(statistic, self.dtype), np.nan)
        return np.ascontiguousarray(ops.movedim(lanes, -1, self.axis), self.dtype)


def windows_of(
    a: ArrayLike, window: SupportsIndex, min_count: Count, axis: SupportsIndex
) -> Windows:
    array, size = as_stored(a), as_integer(window, "window")
    needed = size if min_count is None else as_integer(min_count, "min_count")
    along = one_axis(axis, array.ndim)
    if not 1 <= size <= array.shape[along]:
        raise ShapeError(
            f"window is {size}, but must be from 1 to the axis's length, {array.shape[along]}"
        )
    if not 1 <= needed <= size:
        raise ArgumentError(f"min_count is {needed}, but must be from 1 to the window, {size}")
    dtype = array.dtype if array.dtype.kind == "f" else FLOAT64
    return Windows(as_array(array), size, needed, along, dtype)


# ---- What a stock op computes, in a time that does not grow with the window ----


def move_sum(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_sum: the sum of each window, leaving out NaN."""
    return windows_of(a, window, min_count, axis).apply(ops.move_sum)


def move_mean(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_mean: the mean of each window, leaving out NaN."""
    return windows_of(a, window, min_count, axis).apply(ops.move_mean)


def move_min(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_min: the smallest element of each window, leaving out NaN."""
    return windows_of(a, window, min_count, axis).apply(ops.move_min)


def move_max(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_max: the largest element of each window, leaving out NaN."""
    return windows_of(a, window, min_count, axis).apply(ops.move_max)


def move_var(
    a: ArrayLike,
    window: SupportsIndex,
    min_count: Count = None,
    axis: SupportsIndex = -1,
    ddof: SupportsIndex = 0,
) -> Any:
    """As bottleneck.move_var: the variance of each window, leaving out NaN."""
    return windows_of(a, window, min_count, axis).apply(ops.move_var, as_integer(ddof, "ddof"))


def move_std(
    a: ArrayLike,
    window: SupportsIndex,
    min_count: Count = None,
    axis: SupportsIndex = -1,
    ddof: SupportsIndex = 0,
) -> Any:
    """As bottleneck.move_std: the standard deviation of each window, leaving out NaN."""
    array = as_stored(a)
    if array.dtype.type is np.float16:  # It cannot hold the square of a deviation above 256.
        return move_std(array.astype(np.float32), window, min_count, axis, ddof).astype(array.dtype)
    variance = move_var(array, window, min_count, axis, ddof)
    return ops.sqrt(variance, out=variance)


@shortcut("push", FLOATS, {"a": ARRAY, "axis": ("axis", (int,))})
def push(a: ArrayLike, n: Count = None, axis: SupportsIndex = -1) -> Any:
    """As bottleneck.push: fills each NaN with the latest number, if that is at most n back."""
    array, limit = as_stored(a), -1 if n is None else as_integer(n, "n")
    if n is not None and limit < 0:
        raise ArgumentError(f"n is {limit}, but must not be negative")
    along = one_axis(axis, array.ndim)
    if array.dtype.kind != "f":
        return array.copy()
    return convert(ops.push(array, limit, along), array.dtype)


# ---- What takes a pass over each window ----


def unfolded(lanes: Array, size: int, filler: Array) -> Any:
    """The windows on a new last axis, latest element first, with the filler where they reach past
    the start. They overlap, so they share one padded copy of the lanes."""
    padding = np.broadcast_to(filler, (*lanes.shape[:-1], size - 1))
    backwards = np.concatenate([ops.flip(lanes, -1), padding], -1)
    return ops.flip(ops.unfold(backwards, -1, size, 1), -2)


def steps_back(kernel: Callable[..., Any], windows: Windows, worst: float) -> Any:
    """Bottleneck takes NaN for the worst number, so it may tie with an infinity. A tie goes to the
    latest element, so copies of the first never win, and can pad any dtype."""
    lanes = windows.lanes
    if lanes.dtype.kind == "f":
        lanes = ops.where(ops.isnan(lanes), worst, lanes)
    positions = kernel(unfolded(lanes, windows.size, lanes[..., :1]), -1)
    return windows.finish(positions, windows.counts())


def move_argmin(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_argmin: how far back each window last has its smallest number."""
    return steps_back(ops.argmin, windows_of(a, window, min_count, axis), np.inf)


def move_argmax(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_argmax: how far back each window last has its largest number."""
    return steps_back(ops.argmax, windows_of(a, window, min_count, axis), -np.inf)


def move_median(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_median: the median of each window, leaving out NaN."""
    windows = windows_of(a, window, min_count, axis)
    elements = unfolded(windows.lanes, windows.size, np.array([np.nan], windows.dtype))
    medians = ops.nanquantile(elements, 0.5, -1, interpolation="midpoint")
    return windows.finish(medians, windows.counts())


def move_rank(
    a: ArrayLike, window: SupportsIndex, min_count: Count = None, axis: SupportsIndex = -1
) -> Any:
    """As bottleneck.move_rank: the rank of each element in its window, from -1 to 1."""
    windows = windows_of(a, window, min_count, axis)
    lanes, counts = windows.lanes, windows.counts()
    lead = np.zeros(lanes.shape)  # The number of smaller elements, less that of larger ones.
    for lag in range(1, windows.size):
        latest, earlier, tally = lanes[..., lag:], lanes[..., :-lag], lead[..., lag:]
        ops.add(tally, ops.gt(latest, earlier), out=tally)
        ops.sub(tally, ops.lt(latest, earlier), out=tally)
    ranks = ops.div(lead, ops.maximum(ops.sub(counts, 1), 1))
    return windows.finish(ops.where(ops.eq(lanes, lanes), ranks, np.nan), counts)
