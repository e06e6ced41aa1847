"""NumPy's ufuncs, and its other functions that work element by element."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _native
from .. import _stock_numpy as ops
from .._native import ArgumentError, DTypeError, ShapeError
from .arguments import (
    BOOL,
    FLOAT64,
    Array,
    DType,
    Out,
    as_array,
    as_integer,
    as_mask,
    as_operand,
    as_out,
    check_dtype,
    convert,
    deliver,
    direct_out,
    is_python_number,
    promote,
)
from .shortcuts import ARRAY, FLOATS, NUMBERS, SIGNED, UNSIGNED, USUAL, shortcut

Casting = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
Order = Literal["K", "A", "C", "F"]
Signature = str | tuple[DTypeLike | None, ...] | None
UfuncOut = Out | tuple[Out]

OPERAND = (np.ndarray, float, int)


# ---- The dtype that a ufunc computes in, given the one that its operands promote to ----


def unchanged(dtype: DType) -> DType:
    return dtype


def smallest_float(dtype: DType) -> DType:
    return np.promote_types(dtype, np.float16)


def smallest_number(dtype: DType) -> DType:
    return np.dtype(np.int8) if dtype == BOOL else dtype


def no_bool(dtype: DType) -> DType:
    if dtype == BOOL:
        raise DTypeError("the operand is of bools, but must be of numbers")
    return dtype


# ---- Calling a ufunc ----


@dataclass(frozen=True)
class Ufunc:
    kernel: Callable[..., Any]
    working_dtype: Callable[[DType], DType] = unchanged
    gives_bool: bool = False
    # Sees the converted operands and the mask before the kernel runs.
    check: Callable[[list[Array], Array | None], None] | None = None

    def choose_dtype(self, operands: list[Any], requested: DType | None) -> DType:
        if requested is None or (self.gives_bool and requested == BOOL):
            return self.working_dtype(promote(operands))
        if self.gives_bool or self.working_dtype(requested) != requested:
            raise DTypeError(f"{self.kernel.__name__} cannot give {requested}")
        return requested

    def __call__(
        self,
        given: Sequence[ArrayLike],
        out: UfuncOut,
        where: ArrayLike,
        casting: Casting,
        order: Order,
        dtype: DTypeLike | None,
        subok: bool,
        signature: Signature,
    ) -> Any:
        operands = [as_operand(x) for x in given] if len(given) > 1 else [as_array(given[0])]
        if self.gives_bool:
            operands = [bool(x) if is_python_number(x) else x for x in operands]
        working = self.choose_dtype(operands, requested_dtype(dtype, signature))
        if not self.gives_bool:
            operands = convert_operands(operands, working, casting)
        mask, target = as_mask(where), as_out(out)
        shape = shape_of(operands, mask, target)
        if self.check and 0 not in shape:
            self.check(operands, mask)
        made = BOOL if self.gives_bool else working
        if target is not None:
            check_cast(made, target.dtype, casting)
        if np.shape(operands[0]) != shape:
            operands[0] = ops.expand(operands[0], shape)
        result = self.kernel(*operands, out=direct_out(out, made, shape) if mask is None else None)
        if mask is not None and target is not None:
            np.copyto(target, result, casting="unsafe", where=mask)
            return target
        if target is None:
            result = in_order(result, order, operands)
        return deliver(result, first_subclass(given) if subok else None, out)


def requested_dtype(dtype: DTypeLike | None, signature: Signature) -> DType | None:
    """The dtype that the caller wants the result computed in, if any."""
    if signature is None:
        return None if dtype is None else check_dtype(dtype)
    if dtype is not None:
        raise ArgumentError("cannot specify both 'signature' and 'dtype'")
    items = signature.replace("->", "") if isinstance(signature, str) else signature
    named = {check_dtype(item) for item in items if item is not None}
    if len(named) > 1:
        raise DTypeError(f"the signature {signature!r} must name only one dtype")
    return named.pop() if named else None


def check_cast(source: DType, target: DType, casting: Casting) -> None:
    if not np.can_cast(source, target, casting):
        raise DTypeError(f"cannot cast from {source} to {target} with casting rule {casting!r}")


def convert_operands(operands: list[Any], dtype: DType, casting: Casting) -> list[Array]:
    """Operands that a kernel promotes to the dtype. A kernel widens one as it reads it, if another
    has the dtype, so only the smallest may need a copy."""
    for x in operands:
        check_cast(
            promote([x, np.empty(0, dtype)]) if is_python_number(x) else x.dtype, dtype, casting
        )
    arrays = [
        x if not is_python_number(x) and np.can_cast(x.dtype, dtype) else convert(x, dtype)
        for x in operands
    ]
    if all(x.dtype != dtype for x in arrays):
        smallest = min(range(len(arrays)), key=lambda i: arrays[i].size)
        arrays[smallest] = convert(arrays[smallest], dtype)
    return arrays


def shape_of(operands: list[Any], mask: Array | None, out: Out) -> tuple[int, ...]:
    """The shape that all broadcast to, which `out` must have already."""
    shapes = {np.shape(x) for x in (*operands, mask, out) if x is not None}
    try:
        shape = np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes.pop()
    except ValueError as error:
        raise ShapeError(*error.args) from None
    if out is not None and out.shape != shape:
        raise ShapeError(f"out has the shape {out.shape}, but must have {shape}")
    return shape


def in_order(result: Any, order: Order, operands: list[Any]) -> Array:
    """Kernels give row-major results."""
    if order == "A" and all(np.asarray(x).flags.f_contiguous for x in operands):
        order = "F"
    return np.asarray(result, order=order)


def first_subclass(given: Sequence[object]) -> object:
    return next((x for x in given if isinstance(x, np.ndarray) and type(x) is not np.ndarray), None)


# ---- The ufuncs ----


class Unary(Protocol):
    def __call__(
        self,
        x: ArrayLike,
        /,
        out: UfuncOut = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: Signature = None,
    ) -> Any: ...


class Binary(Protocol):
    def __call__(
        self,
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: UfuncOut = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: Signature = None,
    ) -> Any: ...


def name_after(function: Callable[..., Any], name: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As numpy.{name}."


def unary(name: str, usual_dtypes: tuple[str, ...], ufunc: Ufunc) -> Unary:
    def function(
        x: ArrayLike,
        /,
        out: UfuncOut = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: Signature = None,
    ) -> Any:
        return ufunc([x], out, where, casting, order, dtype, subok, signature)

    name_after(function, name)
    return shortcut(name, usual_dtypes, {"x": ARRAY, "out": ("out", (np.ndarray,))})(function)


def binary(name: str, usual_dtypes: tuple[str, ...], ufunc: Ufunc) -> Binary:
    def function(
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: UfuncOut = None,
        *,
        where: ArrayLike = True,
        casting: Casting = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: Signature = None,
    ) -> Any:
        return ufunc([x1, x2], out, where, casting, order, dtype, subok, signature)

    name_after(function, name)
    # NumPy takes the truth of a number as it is, and the stock op after converting it.
    types = (np.ndarray,) if ufunc.gives_bool else OPERAND
    roles = {"x1": ("self", types), "x2": ("other", types), "out": ("out", (np.ndarray,))}
    return shortcut(name, usual_dtypes, roles)(function)


def elementary(name: str) -> Unary:
    return unary(name, (*FLOATS, "int32", "int64"), Ufunc(getattr(ops, name), smallest_float))


def sign_or_nan(x: Array, *, out: Out) -> Any:
    if x.dtype.kind != "f":
        return ops.sign(x, out=out)
    return ops.where(ops.isnan(x), x, ops.sign(x), out=out)


def check_exponents(operands: list[Array], mask: Array | None) -> None:
    if promote(operands).kind == "i":
        negative = ops.lt(operands[1], 0)
        if ops.any(negative if mask is None else ops.logical_and(negative, mask)):
            raise ArgumentError("Integers to negative integer powers are not allowed.")


add = binary("add", USUAL, Ufunc(ops.add))
maximum = binary("maximum", USUAL, Ufunc(ops.maximum))
minimum = binary("minimum", USUAL, Ufunc(ops.minimum))
pow = binary("pow", (*FLOATS, *UNSIGNED), Ufunc(ops.pow, smallest_number, check=check_exponents))
logical_and = binary("logical_and", USUAL, Ufunc(ops.logical_and, gives_bool=True))
logical_or = binary("logical_or", USUAL, Ufunc(ops.logical_or, gives_bool=True))
logical_not = unary("logical_not", USUAL, Ufunc(ops.logical_not, gives_bool=True))
isfinite = unary("isfinite", USUAL, Ufunc(ops.isfinite, gives_bool=True))
isnan = unary("isnan", USUAL, Ufunc(ops.isnan, gives_bool=True))
abs = unary("abs", USUAL, Ufunc(ops.abs))
ceil = unary("ceil", USUAL, Ufunc(ops.ceil))
floor = unary("floor", USUAL, Ufunc(ops.floor))
sign = unary("sign", (*SIGNED, *UNSIGNED), Ufunc(sign_or_nan, no_bool))
cos = elementary("cos")
exp = elementary("exp")
expm1 = elementary("expm1")
log = elementary("log")
log1p = elementary("log1p")
sin = elementary("sin")
sqrt = elementary("sqrt")
tanh = elementary("tanh")


# ---- Rounding ----


@shortcut("round", NUMBERS, {"a": ARRAY})
def round(a: ArrayLike, decimals: SupportsIndex = 0, out: Out = None) -> Any:
    """As numpy.round: each element to so many decimals. A tie goes to the even one."""
    array, digits, target = as_array(a), as_integer(decimals, "decimals"), as_out(out)
    if array.dtype == BOOL:
        if digits != 0:
            raise DTypeError("bools can be rounded only to 0 decimals")
        array = convert(array, smallest_float(BOOL))
    if target is not None:
        check_cast(array.dtype, target.dtype, "same_kind")
    if digits == 0 or (digits > 0 and array.dtype.kind != "f"):
        return deliver(ops.round(array), a, out)
    dtype = array.dtype if array.dtype.kind == "f" else FLOAT64
    scale = convert(float(f"1e{builtins.abs(digits)}"), dtype)
    there, back = (ops.mul, ops.div) if digits > 0 else (ops.div, ops.mul)
    return deliver(convert(back(ops.round(there(array, scale)), scale), array.dtype), a, out)


# ---- Choosing ----


@shortcut(
    "where",
    USUAL,
    {"condition": ("condition", (np.ndarray,)), "x": ("a", OPERAND), "y": ("b", OPERAND)},
)
def where(condition: ArrayLike, x: ArrayLike | None = None, y: ArrayLike | None = None, /) -> Any:
    """As numpy.where: x where the condition holds and y elsewhere, or else where it holds."""
    if x is None and y is None:
        return positions_of(as_array(condition))
    if x is None or y is None:
        raise ArgumentError("either both or neither of x and y should be given")
    choices = [as_operand(x), as_operand(y)]
    converted = convert_operands(choices, promote(choices), "unsafe")
    return np.asarray(ops.where(convert(as_array(condition), BOOL), *converted))


def positions_of(condition: Array) -> tuple[Array, ...]:
    if condition.ndim == 0:
        raise ShapeError("the condition has no axis to give positions on")
    mask = _native.tensor(condition, "bool").reshape(-1)
    flat = np.asarray(_native.tensor(np.arange(condition.size))[mask])
    return np.unravel_index(flat, condition.shape)


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> Any:
    """As numpy.select: each element from the first choice whose condition holds there."""
    if len(condlist) != len(choicelist):
        raise ArgumentError("list of cases must be same length as list of conditions")
    if len(condlist) == 0:
        raise ArgumentError("select with an empty condition list is not possible")
    choices = [as_operand(choice) for choice in (*choicelist, default)]
    dtype = promote(choices)
    result = convert(choices.pop(), dtype)
    for index in reversed(range(len(condlist))):
        condition = as_array(condlist[index])
        if condition.dtype != BOOL:
            raise DTypeError(f"invalid entry {index} in condlist: should be boolean ndarray")
        result = ops.where(condition, convert(choices[index], dtype), result)
    return np.asarray(result)
