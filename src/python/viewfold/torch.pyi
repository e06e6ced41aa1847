from types import ModuleType

from ._native import _Path, _Text
from ._stock_torch import *

def compile(text: _Text) -> ModuleType: ...
def load_library(path: _Path, module: ModuleType | None = None) -> ModuleType: ...
