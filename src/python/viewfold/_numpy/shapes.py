"""NumPy's views, and its other functions that rearrange an array."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .. import _stock_numpy as ops
from .._native import ArgumentError, DTypeError, ShapeError
from .arguments import (
    BOOL,
    Array,
    Axes,
    Axis,
    DType,
    as_array,
    as_integer,
    as_stored,
    convert,
    deliver,
    like,
    listed,
    one_axis,
    promote,
    reduced_axes,
    several_axes,
)
from .shortcuts import ARRAY, USUAL, shortcut

Integers = SupportsIndex | Sequence[SupportsIndex]


# ---- Views ----


def unit_of(array: Array) -> DType:
    """The library would copy elements that are unaligned or in the other byte order, so it gets
    those as bytes."""
    return array.dtype if array.flags.aligned and array.dtype.isnative else np.dtype(np.uint8)


def view(array: Array, op: Callable[..., Any], *arguments: Any) -> Array:
    """A stock view of the array, which shares its memory whatever its layout.

    The op sees one more axis, the last, which runs through the units of an element. That also
    keeps a view without axes from becoming a scalar.
    """
    units = op(array[..., np.newaxis].view(unit_of(array)), *arguments)
    return np.asarray(units.view(array.dtype)[..., 0])


def permuted(array: Array, axes: Sequence[int]) -> Array:
    return view(array, ops.permute, (*axes, array.ndim))


def reshaped(array: Array, shape: Sequence[int]) -> Array:
    return view(array, ops.reshape, (*shape, array.itemsize // unit_of(array).itemsize))


def transpose(a: ArrayLike, axes: Axes = None) -> Any:
    """As numpy.transpose: a view with the axes in the order given, or reversed."""
    array = as_stored(a)
    if axes is not None and len(listed(axes)) != array.ndim:
        raise ShapeError("axes don't match array")
    order = several_axes(axes, array.ndim)
    return like(a, permuted(array, order[::-1] if axes is None else order))


def squeeze(a: ArrayLike, axis: Axes = None) -> Any:
    """As numpy.squeeze: a view without these axes of size 1, or without any."""
    array = as_stored(a)
    axes = reduced_axes(axis, array.ndim)
    if axis is not None and any(array.shape[at] != 1 for at in axes):
        raise ShapeError("cannot select an axis to squeeze out which has size not equal to one")
    shape = [size for at, size in enumerate(array.shape) if size != 1 or at not in axes]
    return like(a, reshaped(array, shape))


def complete_shape(shape: Integers, count: int) -> list[int]:
    """One size may be negative, and is then whatever gives that count of elements."""
    given = [as_integer(size, "shape") for size in listed(shape)]
    known = math.prod(size for size in given if size >= 0)
    sizes = [count // known if size < 0 and known else size for size in given]
    if sum(size < 0 for size in given) > bool(known) or math.prod(sizes) != count:
        raise ShapeError(f"cannot reshape array of size {count} into shape {tuple(given)}")
    return sizes


def reshape(
    a: ArrayLike,
    /,
    shape: Integers,
    order: Literal["C", "F", "A"] = "C",
    *,
    copy: bool | None = None,
) -> Any:
    """As numpy.reshape: the same elements in another shape, in a view if the strides allow it."""
    array = as_stored(a)
    sizes = complete_shape(shape, array.size)
    if order not in ("C", "F", "A"):
        raise ArgumentError(f"order is {order!r}, but must be 'C', 'F' or 'A'")
    if order == "F" or (order == "A" and np.isfortran(array)):
        return like(a, transpose(reshape(transpose(array), sizes[::-1], copy=copy)))
    result = reshaped(array, sizes)
    is_view = array.size == 0 or np.may_share_memory(array, result)
    if copy is not None and not copy and not is_view:
        raise ShapeError("Unable to avoid creating a copy while reshaping.")
    return like(a, result.copy() if copy and is_view else result)


def flip(m: ArrayLike, axis: Axes = None) -> Any:
    """As numpy.flip: a view with the order reversed along these axes, or along all."""
    array = as_stored(m)
    return deliver(view(array, ops.flip, several_axes(axis, array.ndim)), m)


def rot90(m: ArrayLike, k: SupportsIndex = 1, axes: Sequence[SupportsIndex] = (0, 1)) -> Any:
    """As numpy.rot90: a view turned k times from the first of two axes towards the second."""
    array = as_stored(m)
    if len(axes) != 2:
        raise ArgumentError("len(axes) must be 2.")
    first, second = several_axes(axes, array.ndim)
    turns = as_integer(k, "k") % 4
    flipped = view(array, ops.flip, [(), (second,), (first, second), (first,)][turns])
    return like(m, view(flipped, ops.transpose, first, second) if turns % 2 else flipped)


def diagonal(
    a: ArrayLike, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
) -> Any:
    """As numpy.diagonal: a read-only view in which a last axis runs along the diagonal of two."""
    array = as_stored(a)
    if array.ndim < 2:
        raise ShapeError("diag requires an array of at least two dimensions")
    axes = one_axis(axis1, array.ndim, "axis1"), one_axis(axis2, array.ndim, "axis2")
    result = view(array, lambda stored: ops.transpose(ops.diagonal(stored, offset, *axes), -2, -1))
    result.flags.writeable = False
    return like(a, result)


def split(ary: ArrayLike, indices_or_sections: Integers, axis: SupportsIndex = 0) -> list[Any]:
    """As numpy.split: views of so many equal pieces of an axis, or of those between the indices."""
    array = as_stored(ary)
    along = one_axis(axis, array.ndim)
    cuts = cuts_of(array.shape[along], indices_or_sections)
    bounds = itertools.pairwise([None, *cuts, None])
    return [like(ary, view(array, ops.slice, along, start, end)) for start, end in bounds]


def cuts_of(size: int, indices_or_sections: Any) -> list[Any]:
    if np.ndim(indices_or_sections) > 0:
        return list(indices_or_sections)
    if size % indices_or_sections:
        raise ShapeError("array split does not result in an equal division")
    sections = int(indices_or_sections)
    if sections <= 0:
        raise ArgumentError("number sections must be larger than 0.")
    return [size // sections * i for i in range(1, sections)]


# ---- Copies ----


def roll(a: ArrayLike, shift: Integers, axis: Axes = None) -> Any:
    """As numpy.roll: shifts the elements along the axes, or along the flattened array."""
    array = as_array(a)
    lanes = ops.reshape(array, -1) if axis is None else array
    axes = [one_axis(at, lanes.ndim) for at in listed(0 if axis is None else axis)]
    shifts = [int(amount) for amount in listed(shift)]
    if len(shifts) == 1:
        shifts *= len(axes)
    elif len(axes) == 1:
        axes *= len(shifts)
    elif len(shifts) != len(axes):
        raise ShapeError(f"there are {len(shifts)} shifts for {len(axes)} axes")
    shifts = [amount % (lanes.shape[at] or 1) for amount, at in zip(shifts, axes, strict=True)]
    return like(a, ops.reshape(ops.roll(lanes, shifts, axes), array.shape))


@shortcut("diff", USUAL, {"a": ARRAY, "axis": ("axis", (int,))})
def diff(
    a: ArrayLike,
    n: SupportsIndex = 1,
    axis: SupportsIndex = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Any:
    """As numpy.diff: the differences between neighbours along an axis, taken n times over."""
    if n == 0:
        return a
    array = as_array(a)
    if array.ndim == 0:
        raise ShapeError("diff requires input that is at least one dimensional")
    along = one_axis(axis, array.ndim)
    if prepend is not None or append is not None:
        edge = (*array.shape[:along], 1, *array.shape[along + 1 :])
        parts = [as_array(part) for part in (prepend, array, append) if part is not None]
        array = np.concatenate([x if x.ndim else ops.expand(x, edge) for x in parts], along)
    return like(a, ops.diff(array, n, along))


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: SupportsIndex = -1,
    axisb: SupportsIndex = -1,
    axisc: SupportsIndex = -1,
    axis: Axis = None,
) -> Any:
    """As numpy.cross: the cross products of vectors of three elements. The other axes broadcast."""
    if axis is not None:
        axisa = axisb = axisc = axis
    left, right = as_array(a), as_array(b)
    left = ops.movedim(left, one_axis(axisa, left.ndim, "axisa"), -1)
    right = ops.movedim(right, one_axis(axisb, right.ndim, "axisb"), -1)
    if left.shape[-1] != 3 or right.shape[-1] != 3:
        raise ShapeError(
            f"the vectors have {left.shape[-1]} and {right.shape[-1]} elements, but must have 3"
        )
    dtype = promote([left, right])
    if dtype == BOOL:
        raise DTypeError("the vectors are of bools, but must be of numbers")
    result = ops.cross(*np.broadcast_arrays(convert(left, dtype), convert(right, dtype)))
    return ops.movedim(result, -1, one_axis(axisc, result.ndim, "axisc"))
