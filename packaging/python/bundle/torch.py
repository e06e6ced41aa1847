"""The extension's ops as PyTorch ops."""

from types import ModuleType

from . import _native, _torch_ops


def add_ops(module: ModuleType) -> None:
    _torch_ops.add_to(module, _native._open_library(_native.__file__))
