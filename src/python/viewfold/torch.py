"""The ops as torch.ops.PREFIX.NAME, for CPU tensors, with autograd and torch.compile."""

import sys as _sys
from types import ModuleType as _ModuleType

from . import _functions, _native, _torch_ops


def compile(text: _functions.Text) -> _ModuleType:
    """A module with a PyTorch op for each op of a description, given as text or as a Path."""
    from . import _compile

    return _compile.compile(text, "torch")


def load_library(path: _functions.Path, module: _ModuleType | None = None) -> _ModuleType:
    """Registers the ops of a shared library that viewfold generated, and gives them in a module.

    A package passes its own module, to which the ops are then added.
    """
    modules = _native._open_library(path)
    return _torch_ops.add_to(_functions.home_for(modules, module), modules)


_torch_ops.add_to(_sys.modules[__name__], _native._stock_modules())
