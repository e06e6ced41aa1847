from types import ModuleType

from ._native import *
from ._native import __version__ as __version__
from ._native import _Path
from ._stock import *

def load_library(path: _Path, module: ModuleType | None = None) -> ModuleType: ...
