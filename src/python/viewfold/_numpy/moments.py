"""NumPy's means, variances and standard deviations."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _stock_numpy as ops
from .._native import ArgumentError, DTypeError
from .arguments import (
    FLOAT64,
    Array,
    Axes,
    DType,
    Out,
    as_array,
    as_operand,
    as_out,
    check_dtype,
    convert,
    deliver,
    has_nan,
    lane_length,
    promote,
    reduced_axes,
    several_axes,
    warn,
    with_axes_last,
)
from .reductions import OVER_AXES, mask_for, masked, terms_of
from .shortcuts import USUAL, shortcut

SPREAD_ROLES = OVER_AXES | {"ddof": ("correction", (int, float))}


@dataclass(frozen=True)
class Sample:
    """The elements that a moment is taken of, and the dtypes that it is asked for in."""

    array: Array
    axes: tuple[int, ...]
    mask: Array | None
    skips_nan: bool
    dtype: DType  # that NumPy sums in
    out: Out

    @property
    def is_plain(self) -> bool:
        """Whether one kernel does it. With an integer dtype, NumPy truncates after each step."""
        exact = self.dtype.kind == "f" and (self.out is None or self.out.dtype.kind == "f")
        return exact and self.mask is None

    def included(self) -> Array | None:
        if not self.skips_nan:
            return self.mask
        numbers = ops.eq(self.array, self.array)
        return np.asarray(numbers if self.mask is None else ops.logical_and(numbers, self.mask))

    def count(self, keepdims: bool) -> Any:
        included = self.included()
        if included is None:
            return np.float64(lane_length(self.array, self.axes))
        return ops.sum(included, self.axes, keepdims, FLOAT64)

    def total(self, terms: Any, keepdims: bool) -> Any:
        """The sum of those terms that belong to the sample's elements."""
        dtype = FLOAT64 if self.dtype.kind == "f" else self.dtype
        terms = masked(np.asarray(terms), self.included(), 0)
        return ops.sum(terms_of(terms, dtype), self.axes, keepdims, dtype)

    def truncated(self, total: Any) -> Any:
        """NumPy sums into `out` before it divides, which shows if that holds integers."""
        if self.out is None or self.out.dtype.kind == "f":
            return total
        return convert(total, self.out.dtype)

    def rounded(self, result: Any) -> Array:
        return convert(result, self.dtype if self.out is None else self.out.dtype)


def take_sample(
    a: ArrayLike, axis: Axes, dtype: DTypeLike | None, out: Out, where: ArrayLike, skips_nan: bool
) -> Sample:
    array, target = as_array(a), as_out(out)
    is_float = array.dtype.kind == "f"
    if dtype is not None:
        wanted = check_dtype(dtype)
    else:
        wanted = promote([array] if target is None else [array, target]) if is_float else FLOAT64
    skips_nan = skips_nan and is_float
    if skips_nan and wanted.kind != "f":
        raise DTypeError("If a is inexact, then dtype must be inexact")
    if skips_nan and target is not None and target.dtype.kind != "f":
        raise DTypeError("If a is inexact, then out must be inexact")
    axes = (reduced_axes if skips_nan else several_axes)(axis, array.ndim)
    return Sample(array, axes, mask_for(array, where), skips_nan, wanted, target)


# ---- Means ----


def mean_of(sample: Sample, keepdims: bool) -> Any:
    if sample.is_plain and sample.array.size > 0:
        kernel = ops.nanmean if sample.skips_nan else ops.mean
        result = kernel(sample.array, sample.axes, keepdims, sample.dtype)
        return review_nanmean(result, sample.array, sample.axes) if sample.skips_nan else result
    count = sample.count(keepdims)
    if not ops.all(count):
        warn("Mean of empty slice")
    return sample.rounded(ops.div(sample.truncated(sample.total(sample.array, keepdims)), count))


def review_nanmean(result: Any, a: Array, axis: Axes, **_: object) -> Any:
    """A NaN comes from a lane of nothing else or, rarely, from opposite infinities. So a look at
    the lane of the first NaN mostly saves a second pass over the array."""
    if has_nan(result):
        axes = several_axes(axis, a.ndim)
        lanes = with_axes_last(a, axes)
        first = np.unravel_index(ops.argmax(result), lanes.shape[: a.ndim - len(axes)])
        if has_nan(ops.nanmax(lanes[first])) or has_nan(ops.nanmax(a, axes)):
            warn("Mean of empty slice")
    return result


@shortcut("mean", USUAL, OVER_AXES)
def mean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """As numpy.mean: the arithmetic mean over the axes."""
    return deliver(
        mean_of(take_sample(a, axis, dtype, out, where, skips_nan=False), bool(keepdims)), a, out
    )


@shortcut("nanmean", USUAL, OVER_AXES, review=review_nanmean)
def nanmean(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """As numpy.nanmean: the arithmetic mean over the axes, leaving out NaN."""
    return deliver(
        mean_of(take_sample(a, axis, dtype, out, where, skips_nan=True), bool(keepdims)), a, out
    )


# ---- Variances ----


def variance_by_steps(sample: Sample, ddof: float, keepdims: bool, centre: ArrayLike | None) -> Any:
    if centre is None:
        centre = ops.div(sample.total(sample.array, True), sample.count(True))
        centre = centre if sample.dtype.kind == "f" else convert(centre, sample.dtype)
    deviations = ops.sub(sample.array, convert(as_operand(centre), FLOAT64))
    squares = sample.total(ops.mul(deviations, deviations), keepdims)
    return ops.div(sample.truncated(squares), ops.maximum(ops.sub(sample.count(keepdims), ddof), 0))


def spread(
    sample: Sample,
    ddof: float,
    keepdims: bool,
    centre: ArrayLike | None,
    correction: float | None,
    root: bool,
) -> Any:
    """The variance or, with `root`, the standard deviation."""
    if correction is not None and ddof != 0:
        raise ArgumentError("ddof and correction can't be provided simultaneously.")
    ddof, keepdims = float(ddof if correction is None else correction), bool(keepdims)
    if sample.is_plain and centre is None:
        kernels = (ops.nanvar, ops.nanstd) if sample.skips_nan else (ops.var, ops.std)
        array = sample.array
        if array.dtype.kind == "f":
            array = convert(array, np.promote_types(array.dtype, sample.dtype))
        result = kernels[root](array, sample.axes, ddof, keepdims)
    else:
        result = variance_by_steps(sample, ddof, keepdims, centre)
        result = root_of(sample, result) if root else result
    return check_freedom(sample, sample.rounded(result), ddof, keepdims)


def widened_by(sample: Sample, centre: ArrayLike | None, dtype: DTypeLike | None) -> Sample:
    """A mean that is passed to `var` or `std` takes part in promotion. In `nanvar` it does not."""
    if centre is None or dtype is not None:
        return sample
    return replace(sample, dtype=promote([np.empty(0, sample.dtype), as_operand(centre)]))


def root_of(sample: Sample, variance: Any) -> Any:
    dtype = sample.dtype if sample.out is None else sample.out.dtype
    if dtype.kind == "f":
        return ops.sqrt(variance)
    if variance.ndim > 0 or sample.out is not None:
        raise DTypeError(f"standard deviations cannot be stored in an array of {dtype}")
    return ops.sqrt(convert(variance, dtype))


def check_freedom(sample: Sample, result: Any, ddof: float, keepdims: bool) -> Any:
    """Warns of lanes with too few elements. Where NaN is left out, those give NaN, never inf."""
    if sample.is_plain and result.size > 0 and ops.all(ops.isfinite(result)):
        return result
    too_few = ops.le(sample.count(keepdims), ddof)
    if not ops.any(too_few):
        return result
    warn("Degrees of freedom <= 0 for slice" + "." * sample.skips_nan)
    return ops.where(too_few, np.nan, result) if sample.skips_nan else result


def review_var(result: Any, a: Array, axis: Axes, ddof: float, keepdims: bool) -> Any:
    return check_freedom(
        take_sample(a, axis, None, None, True, skips_nan=False), result, ddof, keepdims
    )


def review_nanvar(result: Any, a: Array, axis: Axes, ddof: float, keepdims: bool) -> Any:
    return check_freedom(
        take_sample(a, axis, None, None, True, skips_nan=True), result, ddof, keepdims
    )


@shortcut("var", USUAL, SPREAD_ROLES, review=review_var)
def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Any:
    """As numpy.var: the variance over the axes."""
    sample = take_sample(a, axis, dtype, out, where, skips_nan=False)
    sample = widened_by(sample, mean, dtype)
    return deliver(spread(sample, ddof, keepdims, mean, correction, root=False), a, out)


@shortcut("std", USUAL, SPREAD_ROLES, review=review_var)
def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Any:
    """As numpy.std: the standard deviation over the axes."""
    sample = take_sample(a, axis, dtype, out, where, skips_nan=False)
    sample = widened_by(sample, mean, dtype)
    return deliver(spread(sample, ddof, keepdims, mean, correction, root=True), a, out)


@shortcut("nanvar", USUAL, SPREAD_ROLES, review=review_nanvar)
def nanvar(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Any:
    """As numpy.nanvar: the variance over the axes, leaving out NaN."""
    sample = take_sample(a, axis, dtype, out, where, skips_nan=True)
    return deliver(spread(sample, ddof, keepdims, mean, correction, root=False), a, out)


@shortcut("nanstd", USUAL, SPREAD_ROLES, review=review_nanvar)
def nanstd(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Any:
    """As numpy.nanstd: the standard deviation over the axes, leaving out NaN."""
    sample = take_sample(a, axis, dtype, out, where, skips_nan=True)
    return deliver(spread(sample, ddof, keepdims, mean, correction, root=True), a, out)
