"""NumPy's product of matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _stock_numpy as ops
from .._native import ArgumentError, ShapeError
from .arguments import (
    Array,
    AxisError,
    DType,
    as_array,
    as_out,
    convert,
    deliver,
    listed,
    one_axis,
    promote,
    with_axes_last,
)
from .pointwise import (
    Casting,
    Order,
    Signature,
    UfuncOut,
    check_cast,
    first_subclass,
    in_order,
    requested_dtype,
)
from .shortcuts import ARRAY, FLOATS, shortcut


def matrix_axes(entry: Any, count: int, rank: int) -> tuple[int, ...]:
    """An entry of `axes`, for an array that has `count` axes of a matrix or a vector."""
    axes = tuple(one_axis(axis, rank) for axis in listed(entry))
    if len(axes) != count:
        raise AxisError(f"an entry of axes is {entry!r}, but must name {count} of the axes")
    if len(set(axes)) < count:
        raise ShapeError(f"an entry of axes is {entry!r}, but must not repeat an axis")
    return axes


def multiply(left: Array, right: Array, dtype: DType) -> Array:
    """A vector is a row on the left and a column on the right, and the result lacks that axis."""
    if left.ndim == 1:
        return multiply(left[None], right, dtype).squeeze(-min(right.ndim, 2))
    if right.ndim == 1:
        return multiply(left, right[:, None], dtype).squeeze(-1)
    # Sums that wrap in int64 have the right low bits for every dtype of integers.
    computed = dtype if dtype.kind == "f" else np.dtype(np.int64)
    return convert(ops.matmul(convert(left, computed), convert(right, computed)), dtype)


def multiply_along(left: Array, right: Array, dtype: DType, axes: Sequence[Any]) -> Array:
    if len(axes) != 3:
        raise ShapeError("axes must have an entry for each operand, and one for the result")
    left, right = (
        with_axes_last(x, matrix_axes(entry, min(x.ndim, 2), x.ndim))
        for x, entry in ((left, axes[0]), (right, axes[1]))
    )
    leading, kept = max(left.ndim, right.ndim, 2) - 2, (left.ndim > 1) + (right.ndim > 1)
    places = matrix_axes(axes[2], kept, leading + kept)
    return np.asarray(ops.movedim(multiply(left, right, dtype), tuple(range(-kept, 0)), places))


def spread_over(target: Array, product: Array, kept: int) -> Any:
    """`out` may have more matrices than the operands, but not larger ones."""
    if kept > 0 and target.shape[-kept:] != product.shape[-kept:]:
        raise ShapeError(f"out has the shape {target.shape}, but must have {product.shape}")
    return ops.expand(product, target.shape)


@shortcut(
    "matmul", ("int64", *FLOATS), {"x1": ARRAY, "x2": ("other", (np.ndarray,))}, any_shapes=True
)
def matmul(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: UfuncOut = None,
    *,
    axes: Sequence[Any] | None = None,
    axis: None = None,
    keepdims: bool = False,
    casting: Casting = "same_kind",
    order: Order = "K",
    dtype: DTypeLike | None = None,
    subok: bool = True,
    signature: Signature = None,
) -> Any:
    """As numpy.matmul: the product of matrices or vectors. The other axes broadcast."""
    if axis is not None or keepdims:
        raise ArgumentError("matmul takes neither axis nor keepdims: see axes")
    arrays, target = [as_array(x1), as_array(x2)], as_out(out)
    working = requested_dtype(dtype, signature) or promote(arrays)
    for x in arrays:
        check_cast(x.dtype, working, casting)
    if target is not None:
        check_cast(working, target.dtype, casting)
    left, right = (convert(x, working) for x in arrays)
    if left.ndim == 0 or right.ndim == 0:
        raise ShapeError("an operand of matmul is a scalar, but must have an axis")
    if axes is not None:
        product = multiply_along(left, right, working, axes)
    else:
        product = multiply(left, right, working)
        if target is not None:
            product = spread_over(target, product, (left.ndim > 1) + (right.ndim > 1))
    return deliver(
        in_order(product, order, arrays), first_subclass([x1, x2]) if subok else None, out
    )
