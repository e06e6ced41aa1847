"""NumPy's rules for what its functions share: arrays, numbers, axes, `out` and warnings."""

import inspect
import math
import operator
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _native
from .. import _stock_numpy as ops
from .._native import ArgumentError, DTypeError, ShapeError

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Axis: TypeAlias = SupportsIndex | None
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
Out: TypeAlias = Array | None

BOOL, INDEX, FLOAT64 = np.dtype(bool), np.dtype(np.intp), np.dtype(np.float64)

if TYPE_CHECKING:
    from numpy.exceptions import AxisError as NumPyAxisError
else:
    NumPyAxisError = getattr(np, "exceptions", np).AxisError


class AxisError(_native.AxisError, NumPyAxisError):
    """An axis is out of range or repeated. It is NumPy's AxisError, and viewfold's."""

    __module__ = "viewfold.numpy"


# ---- Arrays and numbers ----


def check_dtype(dtype: DTypeLike) -> DType:
    """The dtype in this machine's byte order, if there are kernels for it."""
    found = np.dtype(dtype)
    if found.kind not in "biuf" or found.itemsize > 8:
        raise DTypeError(
            f"the dtype is {found}, but must be bool, an integer or a real float of at most 64 bits"
        )
    return found if found.isnative else found.newbyteorder()


def check_subclass(array: Array) -> None:
    """A mask, a unit or a matrix's two axes would be lost without a word."""
    kind = type(array)
    if isinstance(array, np.ma.MaskedArray):
        raise ArgumentError("the array must be one without a mask: fill it first")
    if isinstance(array, np.matrix) or kind.__array_ufunc__ is not np.ndarray.__array_ufunc__:
        raise ArgumentError(f"a {kind.__name__} has rules of its own: pass numpy.asarray of it")


def as_stored(value: object) -> Array:
    """A plain array that shares the memory of `value`, if that has any."""
    if type(value) is not np.ndarray and isinstance(value, np.ndarray):
        check_subclass(value)
    array = np.asarray(value)
    check_dtype(array.dtype)
    return array


def as_array(value: object) -> Array:
    """A plain array in this machine's byte order."""
    array = as_stored(value)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def is_python_number(value: object) -> bool:
    """Such a number gives way to the dtype of an array."""
    return type(value) in (bool, int, float)


def as_operand(value: object) -> Any:
    return value if is_python_number(value) else as_array(value)


def convert(value: Any, dtype: DType) -> Array:
    """An array or a Python number in the dtype. Of the two, only a number must fit it."""
    if is_python_number(value) and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if not limits.min <= int(value) <= limits.max:
            raise OverflowError(f"Python integer {value} out of bounds for {dtype}")
    return np.asarray(value, dtype)


def promote(operands: Sequence[Any]) -> DType:
    """NumPy 2's `result_type` of arrays and Python numbers. NumPy 1's looks at their values."""
    dtype = np.result_type(BOOL, *(x.dtype for x in operands if not is_python_number(x)))
    types = set(map(type, operands))
    if float in types and dtype.kind != "f":
        return FLOAT64
    return np.dtype(int) if int in types and dtype.kind == "b" else dtype


def as_mask(where: ArrayLike) -> Array | None:
    """The argument `where`, or None if it leaves nothing out."""
    if where is True:
        return None
    if isinstance(where, np.ndarray) and where.dtype != BOOL:
        raise DTypeError(f"where is an array of {where.dtype}, but must be one of bools")
    return np.asarray(as_array(where), BOOL)


def has_nan(values: Any) -> bool:
    return values.dtype.kind == "f" and bool(ops.any(ops.isnan(values)))


# ---- Axes ----


def as_integer(value: Any, name: str) -> int:
    if isinstance(value, bool | np.bool_) or not hasattr(value, "__index__"):
        raise ArgumentError(f"{name} is {value!r:.80}, but must be an integer")
    return operator.index(value)


def one_axis(axis: Any, rank: int, name: str = "axis") -> int:
    """The axis, counted from 0. dask passes even a single axis in a tuple."""
    position = as_integer(axis[0] if type(axis) is tuple and len(axis) == 1 else axis, name)
    if not -rank <= position < rank:
        raise AxisError(position, rank, None if name == "axis" else name)
    return position % rank


def listed(value: Any) -> list[Any]:
    """The items of a sequence, or else the one value."""
    several = isinstance(value, tuple | list | range) or getattr(value, "ndim", 0) > 0
    return list(value) if several else [value]


def several_axes(axis: Any, rank: int) -> tuple[int, ...]:
    """The axes, counted from 0. None is all of them."""
    if axis is None:
        return tuple(range(rank))
    axes = tuple(one_axis(item, rank) for item in listed(axis))
    if len(set(axes)) < len(axes):
        raise AxisError(f"axis is {axes}, but must not repeat an axis")
    return axes


def reduced_axes(axis: Any, rank: int) -> tuple[int, ...]:
    """The same for what NumPy computes with `ufunc.reduce`, which lets a scalar have an axis."""
    return () if rank == 0 and type(axis) is int and axis in (0, -1) else several_axes(axis, rank)


def lane_length(array: Array, axes: tuple[int, ...]) -> int:
    return math.prod(array.shape[axis] for axis in axes)


def reduced_shape(array: Array, axes: tuple[int, ...], keepdims: bool) -> tuple[int, ...]:
    sizes = enumerate(array.shape)
    return tuple(1 if i in axes else size for i, size in sizes if keepdims or i not in axes)


def with_axes_last(array: Array, axes: tuple[int, ...]) -> Array:
    others = [axis for axis in range(array.ndim) if axis not in axes]
    return np.asarray(ops.permute(array, (*others, *axes)))


# ---- Results ----


def as_out(out: Any) -> Out:
    """The array of the argument `out`. An ellipsis only asks for an array in place of a scalar."""
    if type(out) is tuple and len(out) == 1:
        out = out[0]
    if out is None or out is ...:
        return None
    if not isinstance(out, np.ndarray):
        raise ArgumentError(f"out is of type {type(out).__name__}, but must be a NumPy array")
    if not as_stored(out).flags.writeable:
        raise _native.ReadOnlyError("out is read-only")
    return out


def direct_out(out: Any, dtype: DType, shape: tuple[int, ...]) -> Out:
    """The array of `out` if a kernel can write such a result straight into it."""
    target = as_out(out)
    fits = target is not None and target.dtype == dtype and target.shape == shape
    return target if fits else None


def deliver(result: Any, source: object, out: Any = None) -> Any:
    """Puts the result into `out`. Without that it is a scalar, or has the source's class."""
    target = as_out(out)
    if target is not None:
        if target.shape != result.shape:
            raise ShapeError(f"out has the shape {target.shape}, but must have {result.shape}")
        if target is not result:
            np.copyto(target, result, casting="unsafe")
        return target
    result = like(source, result)
    return result[()] if type(result) is np.ndarray and result.ndim == 0 and not out else result


def like(source: object, result: Any) -> Array:
    """The result as an array, of the source's class if that is a subclass."""
    if type(source) is not np.ndarray and isinstance(source, np.ndarray):
        return source.__array_wrap__(np.asarray(result))
    return np.asarray(result)


def warn(message: str, times: int = 1) -> None:
    """A RuntimeWarning, from the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for _ in range(times):
        warnings.warn(message, RuntimeWarning, stacklevel=level)
