"""Tensors, views and reductions. Every op is a function here and a method of Tensor.

viewfold.numpy and viewfold.torch have the same ops for arrays and for PyTorch's tensors.
"""

import sys as _sys
from types import ModuleType as _ModuleType

# A free-threaded Python would find the extension, and crash in it.
if "t" in _sys.abiflags:
    raise ImportError("viewfold uses CPython's stable ABI, which a free-threaded Python lacks")

from . import _functions, _protocols
from ._errors import CompileError as CompileError
from ._errors import DescriptionError as DescriptionError
from ._native import *
from ._native import __version__ as __version__


def compile(text: _functions.Text) -> _ModuleType:
    """A module with a function for each op of a description, given as text or as a Path."""
    from . import _compile  # It is slow to import, and most programs do without it.

    return _compile.compile(text, "tensor")


def load_library(path: _functions.Path, module: _ModuleType | None = None) -> _ModuleType:
    """A module with a function for each op of a shared library that viewfold generated.

    A package passes its own module, to which the functions are then added.
    """
    return _functions.load(path, module, for_numpy=False)


_protocols.install()
_functions.add_methods(_functions.add_stock(_sys.modules[__name__], for_numpy=False))
