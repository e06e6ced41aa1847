"""The ops as NumPy functions: anything array-like goes in, and arrays and NumPy's scalars come out.

A function with a name of NumPy's or Bottleneck's takes its arguments and gives its answer. The
others have their descriptions' parameters, with `axis` and `keepdims` for `dim` and `keepdim`.
"""

import sys as _sys
from types import ModuleType as _ModuleType

from . import _functions, _numpy, _stock_numpy
from ._numpy.arguments import AxisError as AxisError


def compile(text: _functions.Text) -> _ModuleType:
    """A module with a NumPy function for each op of a description, given as text or as a Path."""
    from . import _compile

    return _compile.compile(text, "numpy")


def load_library(path: _functions.Path, module: _ModuleType | None = None) -> _ModuleType:
    """A module with a NumPy function for each op of a shared library that viewfold generated.

    A package passes its own module, to which the functions are then added.
    """
    return _functions.load(path, module, for_numpy=True)


_functions.add_to(
    _sys.modules[__name__],
    {name: op for name, op in vars(_stock_numpy).items() if not name.startswith("_")}
    | {name: getattr(_numpy, name) for name in _numpy.__all__},
)
