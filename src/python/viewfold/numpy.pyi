from types import ModuleType

from ._native import _Path
from ._stock_numpy import *

def load_library(path: _Path, module: ModuleType | None = None) -> ModuleType: ...
