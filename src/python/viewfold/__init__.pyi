from types import ModuleType

from ._errors import CompileError as CompileError
from ._errors import DescriptionError as DescriptionError
from ._native import *
from ._native import __version__ as __version__
from ._native import _Path, _Text
from ._stock import *

def compile(text: _Text) -> ModuleType: ...
def load_library(path: _Path, module: ModuleType | None = None) -> ModuleType: ...
