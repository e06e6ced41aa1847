"""The special methods through which Python and NumPy reach the types of the extension.

Pickles name `restore_tensor`, so it must stay where it is.
"""

from __future__ import annotations

import io
import math

from . import _native
from ._native import Closure, Dim, DimList, Tensor

# Importing `typing` would take longer than all the rest of the package.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# ---- Python ----


def format_tensor(self: Tensor, spec: str) -> str:
    is_number = self.ndim == 0 and not self.dims and self.backend != "meta"
    return format(self.item(), spec) if spec or is_number else str(self)


def round_item(self: Tensor, digits: int | None = None) -> object:
    return round(self.item(), digits)


def floor_item(self: Tensor) -> object:
    """Without this, math.floor would pass an integer through a float."""
    return math.floor(self.item())


def ceil_item(self: Tensor) -> object:
    return math.ceil(self.item())


def contains(self: Tensor, value: object) -> bool:
    matches = self == value
    return isinstance(matches, Tensor) and bool(matches.any())


def copy(self: Tensor, memo: object = None) -> Tensor:
    return self.clone()


def same_object(self: object, memo: object = None) -> object:
    """A closure never changes, and a copy of a tensor stays bound to the same dims."""
    return self


def stored_dtype(dtype: str) -> str:
    """A buffer cannot hold bfloat16, and float32 holds all its values."""
    return "float32" if dtype == "bfloat16" else dtype


def reduce(self: Tensor) -> tuple[object, ...]:
    if self.dims:
        raise _native.DimensionBindError(
            "pickle: the tensor has dims: make them positional with order first"
        )
    data = None
    if self.backend != "meta":
        data = memoryview(self.to("host").cast(stored_dtype(self.dtype)).contiguous()).tobytes()
    return restore_tensor, (self.dtype, self.shape, self.names, self.backend, data)


def restore_tensor(
    dtype: str,
    shape: tuple[int, ...],
    names: tuple[str | None, ...],
    backend: str,
    data: bytes | None,
) -> Tensor:
    if data is None:
        tensor = _native.zeros((), dtype).to(backend).expand(shape).clone()
    else:
        tensor = _native.zeros(shape, stored_dtype(dtype))
        io.BytesIO(data).readinto(memoryview(tensor))
        tensor = tensor.cast(dtype).to(backend)
    return tensor.rename(*names) if any(names) else tensor


# ---- NumPy ----

# For `array + tensor`, NumPy calls the ufunc `add`, and so on. Each is mapped to the method that
# Python would have called on the tensor.
REFLECTED = {
    "add": "__radd__",
    "subtract": "__rsub__",
    "multiply": "__rmul__",
    "divide": "__rtruediv__",
    "power": "__rpow__",
    "equal": "__eq__",
    "not_equal": "__ne__",
    "less": "__gt__",
    "less_equal": "__ge__",
    "greater": "__lt__",
    "greater_equal": "__le__",
}


def reflect(ufunc: Any, left: Any, right: object) -> object:
    """Makes `array + tensor` a Tensor, as `tensor + array` is."""
    import numpy

    if (
        ufunc.__name__ in REFLECTED
        and isinstance(right, Tensor | Dim)
        and isinstance(left, numpy.ndarray | numpy.generic)
        and left.dtype.kind in "biuf"
    ):
        return getattr(right, REFLECTED[ufunc.__name__])(left)
    return NotImplemented


def replace_tensors(value: Any, convert: Callable[[Tensor | Dim], object]) -> Any:
    """Looks into the containers that NumPy's functions take their arrays in."""
    if isinstance(value, Tensor | Dim):
        return convert(value)
    if type(value) in (list, tuple):
        return type(value)(replace_tensors(item, convert) for item in value)
    if type(value) is dict:
        return {key: replace_tensors(item, convert) for key, item in value.items()}
    return value


def to_array(operand: Tensor | Dim) -> object:
    import numpy

    if isinstance(operand, Dim):
        raise _native.DimensionBindError(f"the dim {operand} cannot become an array")
    return numpy.asarray(operand)


def array_ufunc(self: object, ufunc: Any, method: str, *inputs: Any, **options: Any) -> object:
    """Any use but an operator's, such as `array += tensor` or numpy.exp, is left to NumPy."""
    if method == "__call__" and len(inputs) == 2 and not options:
        result = reflect(ufunc, *inputs)
        if result is not NotImplemented:
            return result
    inputs, options = replace_tensors((inputs, options), to_array)
    return getattr(ufunc, method)(*inputs, **options)


def array_function(self: Tensor, function: Any, types: object, args: Any, kwargs: Any) -> object:
    """Passes arrays, or numpy.sum would call Tensor.sum with keywords that it does not know.

    A tensor that cannot be an array is passed as it is, which is enough for numpy.shape.
    """
    import numpy

    arrays, refusals = [], []

    def convert(operand: Tensor | Dim) -> object:
        try:
            arrays.append(to_array(operand))
        except BufferError as refusal:
            refusals.append(refusal)
            return operand
        return arrays[-1]

    args, kwargs = replace_tensors((args, kwargs), convert)
    if arrays:
        return function(*args, **kwargs)
    try:
        return numpy.empty(0).__array_function__(function, (numpy.ndarray,), args, kwargs)
    except _native.ArgumentError as error:
        raise (refusals[0] if refusals else error) from None


def install() -> None:
    of_operands = {"__array_ufunc__": array_ufunc, "__array_priority__": 1000}
    never_copied = {"__copy__": same_object, "__deepcopy__": same_object}
    of_tensor = {
        "__array_function__": array_function,
        "__ceil__": ceil_item,
        "__contains__": contains,
        "__copy__": copy,
        "__deepcopy__": copy,
        "__floor__": floor_item,
        "__format__": format_tensor,
        "__pos__": copy,
        "__reduce__": reduce,
        "__round__": round_item,
        "__trunc__": Tensor.__int__,
    }
    for kind, attributes in (
        (Tensor, of_operands | of_tensor),
        (Dim, of_operands | never_copied),
        (DimList, never_copied),
        (Closure, never_copied),
    ):
        for name, attribute in attributes.items():
            setattr(kind, name, attribute)
