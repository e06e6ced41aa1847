"""The ops as NumPy functions: anything array-like goes in, and arrays and NumPy's scalars come out.

They say `axis` and `keepdims` where the descriptions say `dim` and `keepdim`.
"""

import sys as _sys
from types import ModuleType as _ModuleType

from . import _functions


def load_library(path: _functions.Path, module: _ModuleType | None = None) -> _ModuleType:
    """A module with a NumPy function for each op of a shared library that viewfold generated.

    A package passes its own module, to which the functions are then added.
    """
    return _functions.load(path, module, for_numpy=True)


_functions.add_stock(_sys.modules[__name__], for_numpy=True)
