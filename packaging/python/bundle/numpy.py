"""The extension's ops as NumPy functions."""

from types import ModuleType

import numpy as np

from . import _functions, _native


# NumPy moved its class in 1.25.
class AxisError(_native.AxisError, getattr(np, "exceptions", np).AxisError):  # type: ignore[misc]
    """An axis is out of range or repeated."""


def add_ops(module: ModuleType) -> None:
    _functions.load(_native.__file__, module, for_numpy=True)
