"""Says for which calls a stock op has NumPy's answer as it is. shortcut.c then takes those."""

import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from types import NoneType
from typing import Any, TypeVar, cast

import numpy as np

from .. import _functions, _native

Function = TypeVar("Function", bound=Callable[..., Any])

FLOATS = ("float32", "float64")
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
NUMBERS = (*SIGNED, *UNSIGNED, *FLOATS)

# Not float16, which NumPy rounds a Python number to before it computes.
USUAL = ("bool", *NUMBERS)

# What an argument is to the op: the name of the op's parameter, and the types that it may have.
Role = tuple[str, tuple[type, ...]]

ARRAY: Role = ("self", (np.ndarray,))
AXIS: Role = ("axis", (int, NoneType))
AXES: Role = ("axis", (int, NoneType, tuple))
KEEPDIMS: Role = ("keepdims", (bool,))

STOCK_OPS = {op.name: op for _, ops in _native._stock_modules() for op in ops}


def shortcut(
    op_name: str,
    dtypes: tuple[str, ...],
    roles: Mapping[str, Role],
    *,
    presets: dict[str, object] | None = None,
    review: Callable[..., Any] | None = None,
    any_shapes: bool = False,
) -> Callable[[Function], Function]:
    """Sends a call to the op if its arrays have one of the dtypes, and each of its arguments is the
    default or has a type that its role allows.

    `presets` are arguments of the op that the function has no parameter for. `review` gets a
    result that has a NaN, an infinity or the index 0, with the arguments that have roles. It warns
    or raises as NumPy would, and returns the result. With `any_shapes` the arrays of an op that is
    not pointwise may differ in shape, as those of an op with brackets do.
    """
    op = STOCK_OPS[op_name]
    names = _functions.parameter_names(op, for_numpy=True)
    places = {name: place for place, name in enumerate((op.self_name, *names, "out"))}

    def decorate(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        records = tuple(describe(p, roles.get(p.name), places) for p in parameters)
        positional = sum(p.kind != p.KEYWORD_ONLY for p in parameters)
        values = {places[name]: value for name, value in (presets or {}).items()}
        values |= {at: value for _, value, at, _ in records if must_be_passed(op, at, value)}
        gives_indices = op.results == ("indices",)
        checks = (dtypes, review, gives_indices, any_shapes)
        definition = (function, records, positional, values, *checks)
        overloads = ((op.address, names, None),)
        quick = _native._make_function(function.__name__, overloads, False, True, True, definition)
        functools.update_wrapper(quick, function)
        # Without the annotations, whose aliases would fill a page of help().
        bare = [p.replace(annotation=p.empty) for p in parameters]
        vars(quick)["__signature__"] = inspect.Signature(bare)
        return cast(Function, quick)

    return decorate


def describe(
    parameter: inspect.Parameter, role: Role | None, places: dict[str, int]
) -> tuple[str | None, object, int, tuple[type, ...]]:
    """The record that shortcut.c calls a `parameter`."""
    keyword = None if parameter.kind == parameter.POSITIONAL_ONLY else sys.intern(parameter.name)
    place, types = (places[role[0]], role[1]) if role else (-1, ())
    return keyword, parameter.default, place, types


def must_be_passed(op: _native._OpInfo, place: int, default: object) -> bool:
    """Whether a default of the function's is one that the op lacks. None stands for no array."""
    if not 1 <= place <= len(op.params) or default is inspect.Parameter.empty:
        return False
    param = op.params[place - 1]
    return param.type != "tensor" and (param.required or param.default != default)
