"""NumPy's sums, products, extremes and counts."""

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _stock_numpy as ops
from .._native import ArgumentError, DTypeError, ShapeError
from .arguments import (
    INDEX,
    Array,
    Axes,
    Axis,
    DType,
    Out,
    as_array,
    as_mask,
    as_operand,
    as_out,
    check_dtype,
    convert,
    deliver,
    direct_out,
    has_nan,
    lane_length,
    one_axis,
    promote,
    reduced_axes,
    reduced_shape,
    several_axes,
    warn,
)
from .pointwise import (
    Casting,
    Order,
    Signature,
    UfuncOut,
    check_cast,
    convert_operands,
    first_subclass,
    in_order,
    requested_dtype,
)
from .shortcuts import ARRAY, AXES, AXIS, FLOATS, KEEPDIMS, SIGNED, USUAL, shortcut

Kernel = Callable[..., Any]

OVER_AXES = {"a": ARRAY, "axis": AXES, "keepdims": KEEPDIMS}
ALONG_AXIS = {"a": ARRAY, "axis": AXIS, "keepdims": KEEPDIMS}

# The stock ops add the narrower unsigned integers in int64, and NumPy in uint64.
SUMMED_ALIKE = ("bool", *SIGNED, "uint64", *FLOATS)


def mask_for(array: Array, where: ArrayLike) -> Array | None:
    """The argument `where` in the array's shape, or None if it leaves nothing out."""
    mask = as_mask(where)
    return None if mask is None else np.asarray(ops.expand(mask, array.shape))


def masked(array: Array, mask: Array | None, filler: Any) -> Array:
    """The array, with the filler in place of what the mask leaves out."""
    return (
        array if mask is None else np.asarray(ops.where(mask, array, convert(filler, array.dtype)))
    )


def as_initial(initial: ArrayLike, dtype: DType) -> Array:
    start = convert(as_operand(initial), dtype)
    if start.ndim > 0:
        raise ShapeError(f"initial has the shape {start.shape}, but must be one number")
    return start


# ---- Sums and products ----


def accumulator_dtype(array: Array, dtype: DTypeLike | None, out: Out) -> DType:
    if dtype is not None:
        return check_dtype(dtype)
    if (target := as_out(out)) is not None:
        return promote([array, target])
    return (
        array.dtype
        if array.dtype.kind == "f"
        else np.dtype(np.uint if array.dtype.kind == "u" else int)
    )


def terms_of(array: Array, dtype: DType) -> Array:
    """A kernel converts as it reads, but may not take floats to integers as NumPy does."""
    return convert(array, dtype) if array.dtype.kind == "f" and dtype.kind != "f" else array


def accumulate(
    kernel: Kernel,
    a: ArrayLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Out,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
) -> Any:
    array = as_array(a)
    working = accumulator_dtype(array, dtype, out)
    combine, identity = (ops.mul, 1) if kernel is ops.prod else (ops.add, 0)
    array = masked(array, mask_for(array, where), identity)
    if kernel is ops.nansum and working.kind != "f":
        array = masked(array, ops.eq(array, array), 0)
    total = kernel(
        terms_of(array, working), reduced_axes(axis, array.ndim), bool(keepdims), working
    )
    if initial is not None:
        total = combine(total, as_initial(initial, working))
    return deliver(total, a, out)


@shortcut("sum", SUMMED_ALIKE, OVER_AXES)
def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.sum: the sum over the axes."""
    return accumulate(ops.sum, a, axis, dtype, out, keepdims, initial, where)


@shortcut("nansum", SUMMED_ALIKE, OVER_AXES)
def nansum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.nansum: the sum over the axes, leaving out NaN."""
    return accumulate(ops.nansum, a, axis, dtype, out, keepdims, initial, where)


@shortcut("prod", SUMMED_ALIKE, OVER_AXES)
def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.prod: the product over the axes."""
    return accumulate(ops.prod, a, axis, dtype, out, keepdims, initial, where)


def with_one_axis(array: Array, axis: Axis) -> tuple[Array, int | None]:
    """For the functions that take a scalar as an array of one element."""
    lanes = array if array.ndim > 0 else ops.reshape(array, 1)
    return lanes, None if axis is None else one_axis(axis, lanes.ndim)


def scan(kernel: Kernel, a: ArrayLike, axis: Axis, dtype: DTypeLike | None, out: Out) -> Any:
    array, along = with_one_axis(as_array(a), axis)
    working = accumulator_dtype(array, dtype, out)
    target = direct_out(out, working, (array.size,) if along is None else array.shape)
    return deliver(kernel(terms_of(array, working), along, working, out=target), a, out)


@shortcut("cumsum", SUMMED_ALIKE, {"a": ARRAY, "axis": AXIS})
def cumsum(a: ArrayLike, axis: Axis = None, dtype: DTypeLike | None = None, out: Out = None) -> Any:
    """As numpy.cumsum: the running sum along an axis, or of the flattened array."""
    return scan(ops.cumsum, a, axis, dtype, out)


@shortcut("cumprod", SUMMED_ALIKE, {"a": ARRAY, "axis": AXIS})
def cumprod(
    a: ArrayLike, axis: Axis = None, dtype: DTypeLike | None = None, out: Out = None
) -> Any:
    """As numpy.cumprod: the running product along an axis, or of the flattened array."""
    return scan(ops.cumprod, a, axis, dtype, out)


# ---- Extremes ----

# NumPy's errors name the ufunc that it reduces with.
OPERATIONS = {"amax": "maximum", "amin": "minimum", "nanmax": "fmax", "nanmin": "fmin"}


def extreme(
    kernel: Kernel,
    a: ArrayLike,
    axis: Axes,
    out: Out,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
) -> Any:
    array, target = as_array(a), as_out(out)
    axes, mask = reduced_axes(axis, array.ndim), mask_for(array, where)
    is_empty, shape = lane_length(array, axes) == 0, reduced_shape(array, axes, keepdims)
    operation = f"reduction operation {OPERATIONS[kernel.__name__]}"
    if target is not None and target.shape != shape:
        raise ShapeError(f"out has the shape {target.shape}, but the {operation} gives {shape}")
    if initial is None:
        if mask is not None:
            raise ArgumentError(f"the {operation} has no identity, so a where mask needs 'initial'")
        if is_empty:
            raise ShapeError(f"zero-size array to {operation} which has no identity")
        return deliver(kernel(array, axes, bool(keepdims)), a, out)
    start = as_initial(initial, array.dtype if target is None else promote([array, target]))
    if is_empty:
        return deliver(np.full(shape, start), a, out)
    found = kernel(masked(convert(array, start.dtype), mask, start), axes, bool(keepdims))
    # Reducing the pair treats a NaN in either as the kernel does.
    return deliver(kernel(np.stack([found, np.broadcast_to(start, found.shape)]), 0), a, out)


def review_extreme(result: Any, **_: object) -> Any:
    if has_nan(result):
        warn("All-NaN slice encountered")
    return result


def extreme_of_masked(kernel: Kernel, a: Any, axis: Axes, keepdims: bool) -> Any:
    """nanmax or nanmin of a masked array. The result is masked where a whole lane is."""
    array, hidden = as_array(a.data), np.ma.getmaskarray(a)
    worst: Any = np.ma.maximum_fill_value if kernel is ops.nanmax else np.ma.minimum_fill_value
    filled = masked(array, ~hidden, np.nan if array.dtype.kind == "f" else worst(array))
    found = extreme(kernel, filled, axis, None, keepdims, None, True)
    result = np.ma.MaskedArray(found, ops.all(hidden, reduced_axes(axis, a.ndim), bool(keepdims)))
    if has_nan(result.compressed()):
        warn("All-NaN axis encountered")
    return result[()]


def extreme_without_nan(
    kernel: Kernel,
    a: ArrayLike,
    axis: Axes,
    out: Out,
    keepdims: bool,
    initial: ArrayLike | None,
    where: ArrayLike,
) -> Any:
    if isinstance(a, np.ma.MaskedArray) and out is None and initial is None and where is True:
        return extreme_of_masked(kernel, a, axis, keepdims)
    return review_extreme(extreme(kernel, a, axis, out, keepdims, initial, where))


@shortcut("amax", USUAL, OVER_AXES)
def max(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.max: the largest element over the axes."""
    return extreme(ops.amax, a, axis, out, keepdims, initial, where)


@shortcut("amin", USUAL, OVER_AXES)
def min(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.min: the smallest element over the axes."""
    return extreme(ops.amin, a, axis, out, keepdims, initial, where)


@shortcut("amax", USUAL, OVER_AXES)
def amax(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.amax: the largest element over the axes."""
    return extreme(ops.amax, a, axis, out, keepdims, initial, where)


@shortcut("amin", USUAL, OVER_AXES)
def amin(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.amin: the smallest element over the axes."""
    return extreme(ops.amin, a, axis, out, keepdims, initial, where)


@shortcut("nanmax", USUAL, OVER_AXES, review=review_extreme)
def nanmax(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.nanmax: the largest element over the axes, leaving out NaN."""
    return extreme_without_nan(ops.nanmax, a, axis, out, keepdims, initial, where)


@shortcut("nanmin", USUAL, OVER_AXES, review=review_extreme)
def nanmin(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> Any:
    """As numpy.nanmin: the smallest element over the axes, leaving out NaN."""
    return extreme_without_nan(ops.nanmin, a, axis, out, keepdims, initial, where)


# ---- Where the extremes are ----


def position(kernel: Kernel, a: ArrayLike, axis: Axis, out: Out, keepdims: bool) -> Any:
    given, target = as_array(a), as_out(out)
    array, along = with_one_axis(given, axis)
    if lane_length(array, several_axes(along, array.ndim)) == 0:
        raise ShapeError(
            f"attempt to get {kernel.__name__.removeprefix('nan')} of an empty sequence"
        )
    if target is not None and not np.can_cast(target.dtype, INDEX):
        raise DTypeError(f"out is of {target.dtype}, but must be of integers that fit {INDEX}")
    found = kernel(array, along, bool(keepdims) and given.ndim > 0)
    if kernel in (ops.nanargmax, ops.nanargmin):
        review_position(found, array, along)
    return deliver(found, a, out)


def review_position(result: Any, a: Array, axis: int | None, **_: object) -> Any:
    """The kernels point at a NaN only in a lane that has nothing else, and then at its first."""
    firsts = a[(0,) * a.ndim] if axis is None else ops.select(a, axis, 0)
    if ops.any(ops.logical_and(ops.isnan(firsts), ops.reshape(ops.eq(result, 0), firsts.shape))):
        raise ArgumentError("All-NaN slice encountered")
    return result


@shortcut("argmax", USUAL, ALONG_AXIS)
def argmax(a: ArrayLike, axis: Axis = None, out: Out = None, *, keepdims: bool = False) -> Any:
    """As numpy.argmax: the first index of the largest element."""
    return position(ops.argmax, a, axis, out, keepdims)


@shortcut("argmin", USUAL, ALONG_AXIS)
def argmin(a: ArrayLike, axis: Axis = None, out: Out = None, *, keepdims: bool = False) -> Any:
    """As numpy.argmin: the first index of the smallest element."""
    return position(ops.argmin, a, axis, out, keepdims)


@shortcut("nanargmax", USUAL, ALONG_AXIS, review=review_position)
def nanargmax(a: ArrayLike, axis: Axis = None, out: Out = None, *, keepdims: bool = False) -> Any:
    """As numpy.nanargmax: the first index of the largest element, leaving out NaN."""
    return position(ops.nanargmax, a, axis, out, keepdims)


@shortcut("nanargmin", USUAL, ALONG_AXIS, review=review_position)
def nanargmin(a: ArrayLike, axis: Axis = None, out: Out = None, *, keepdims: bool = False) -> Any:
    """As numpy.nanargmin: the first index of the smallest element, leaving out NaN."""
    return position(ops.nanargmin, a, axis, out, keepdims)


# ---- Truth ----


def reduce_truths(
    kernel: Kernel, a: ArrayLike, axis: Axes, out: Out, keepdims: bool, where: ArrayLike
) -> Any:
    array = as_array(a)
    array = masked(array, mask_for(array, where), kernel is ops.all)
    return deliver(kernel(array, reduced_axes(axis, array.ndim), bool(keepdims)), a, out)


@shortcut("all", USUAL, OVER_AXES)
def all(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """As numpy.all: whether every element over the axes is nonzero."""
    return reduce_truths(ops.all, a, axis, out, keepdims, where)


@shortcut("any", USUAL, OVER_AXES)
def any(
    a: ArrayLike,
    axis: Axes = None,
    out: Out = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Any:
    """As numpy.any: whether any element over the axes is nonzero."""
    return reduce_truths(ops.any, a, axis, out, keepdims, where)


@shortcut("count_nonzero", USUAL, {"a": ARRAY, "axis": AXES})
def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """As numpy.count_nonzero: the number of nonzero elements over the axes."""
    array = as_array(a)
    axes = reduced_axes(axis, array.ndim)
    return ops.reshape(ops.count_nonzero(array, axes), reduced_shape(array, axes, keepdims))


# ---- Vectors ----


def core_axes(axes: Sequence[Any] | None, axis: SupportsIndex, keepdims: bool) -> list[Any]:
    """The axis of each operand of vecdot, and the one that `keepdims` gives its result."""
    if axes is None:
        return [axis] * 3
    if axis != -1:
        raise ArgumentError("cannot specify both 'axis' and 'axes'")
    if len(axes) not in (2, 3):
        raise ArgumentError("axes must have an entry for each operand, and may have one for out")
    return [*axes[:2], axes[2] if len(axes) == 3 and keepdims else -1]


@shortcut(
    "vecdot",
    ("int64", *FLOATS),
    {"x1": ARRAY, "x2": ("other", (np.ndarray,)), "axis": ("axis", (int,)), "keepdims": KEEPDIMS},
)
def vecdot(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: UfuncOut = None,
    *,
    axes: Sequence[Any] | None = None,
    axis: SupportsIndex = -1,
    keepdims: bool = False,
    casting: Casting = "same_kind",
    order: Order = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: Signature = None,
) -> Any:
    """As numpy.vecdot: the dot products of the vectors along an axis. The other axes broadcast."""
    arrays, target = [as_array(x1), as_array(x2)], as_out(out)
    *along, kept = core_axes(axes, axis, keepdims)
    working = requested_dtype(dtype, signature) or promote(arrays)
    left, right = (
        ops.movedim(x, one_axis(at, x.ndim), -1)
        for x, at in zip(convert_operands(arrays, working, casting), along, strict=True)
    )
    if left.shape[-1] != right.shape[-1]:
        raise ShapeError(
            f"the vectors have {left.shape[-1]} and {right.shape[-1]} elements, but must match"
        )
    result = convert(ops.vecdot(left, right, -1), working)
    if keepdims:
        result = ops.unsqueeze(result, one_axis(kept, result.ndim + 1))
    if target is not None:
        check_cast(working, target.dtype, casting)
        result = ops.expand(result, target.shape)
    return deliver(
        in_order(result, order, arrays), first_subclass([x1, x2]) if subok else None, out
    )


@shortcut(
    "vector_norm", USUAL, {"x": ARRAY, "axis": AXES, "keepdims": KEEPDIMS, "ord": ("ord", (int,))}
)
def vector_norm(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float | None = 2
) -> Any:
    """As numpy.linalg.vector_norm: the norm of the order `ord` over the axes."""
    array = as_array(x)
    axes = several_axes(axis, array.ndim)
    if ord == -np.inf and lane_length(array, axes) == 0:
        raise ShapeError("zero-size array to reduction operation minimum which has no identity")
    return ops.vector_norm(array, 2 if ord is None else ord, axes, bool(keepdims))
