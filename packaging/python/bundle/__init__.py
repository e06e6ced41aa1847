"""A private copy of viewfold's runtime, with which the package around it stands alone.

Its extension, _native, holds that package's ops as well.
"""

import sys

# A free-threaded Python would find the extension, and crash in it.
if "t" in sys.abiflags:
    raise ImportError(f"{__name__} uses CPython's stable ABI, which a free-threaded Python lacks")

from . import _functions, _native
from ._native import Error as Error


def _adopt_errors() -> None:
    """A class is pickled under its module's name, and the module viewfold may not be installed."""
    for name, kind in vars(_native).items():
        if isinstance(kind, type) and issubclass(kind, Error):
            kind.__module__ = __name__
            globals()[name] = kind


_adopt_errors()
# The code for PyTorch calls views as methods.
_functions.add_methods(_functions.make_functions(_native._stock_modules(), for_numpy=False))
