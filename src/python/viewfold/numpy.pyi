# ruff: noqa: I001

from types import ModuleType

from ._native import _Path, _Text
from ._numpy.arguments import AxisError as AxisError

# NumPy's functions hide the stock ops of the same names. Of two imports, mypy keeps the first and
# Pyright the last.
from ._numpy import *
from ._stock_numpy import *  # type: ignore[assignment]
from ._numpy import *

def compile(text: _Text) -> ModuleType: ...
def load_library(path: _Path, module: ModuleType | None = None) -> ModuleType: ...
