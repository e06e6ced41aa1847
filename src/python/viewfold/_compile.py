"""compile(): from a description to a module of functions, through the cache.

Pickles name `restore` and its arguments, so it must stay as it is.
"""

import functools
import importlib
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import _cache, _functions, _native
from ._functions import Modules
from ._source import Source, read_source


class CompiledModule(ModuleType):
    """It cannot be imported, so it is pickled as its description."""

    _pickled_as: tuple[Callable[..., object], tuple[object, ...]]

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._pickled_as


@functools.cache
def open_modules(source: Source) -> Modules:
    return _cache.open_library(source)


def add_functions(home: ModuleType, source: Source, for_numpy: bool) -> None:
    functions = _functions.make_functions(open_modules(source), for_numpy)
    _functions.add_to(home, functions)
    for name, function in functions.items():
        function._pickled_as = (getattr, (home, name))


def with_prefix(op: Any, prefix: str) -> Any:
    fields = (prefix if name == "prefix" else getattr(op, name) for name in op.__match_args__)
    return type(op)(tuple(fields))


def add_torch_ops(home: ModuleType, source: Source) -> None:
    """PyTorch keeps an op for good, and torch.compile's cache knows it by name. So each text has a
    namespace of its own, which is the same in every process."""
    modules = [
        (name, [with_prefix(op, f"{op.prefix}_{source.digest()[:12]}") for op in ops])
        for name, ops in open_modules(source)
    ]
    before = set(vars(home))
    importlib.import_module("._torch_ops", __package__).add_to(home, modules)
    for name in set(vars(home)) - before:
        # PyTorch's ops have no pickle of their own. Pickle asks the object, and not its class.
        getattr(home, name).__reduce_ex__ = lambda _, name=name: (getattr, (home, name))


@functools.cache
def make_module(source: Source, kind: str) -> ModuleType:
    """`kind` is "tensor", "numpy" or "torch"."""
    name, ops = open_modules(source)[0]
    home = CompiledModule(ops[0].prefix if ops else name)
    home._pickled_as = (restore, (kind, source.text, source.headers))
    if kind == "torch":
        add_torch_ops(home, source)
    else:
        add_functions(home, source, for_numpy=kind == "numpy")
    return home


def restore(kind: str, text: bytes, headers: tuple[tuple[str, bytes], ...]) -> ModuleType:
    return make_module(Source(text, headers), kind)


def compile(text: str | os.PathLike[str], kind: str) -> ModuleType:
    if not isinstance(text, str | os.PathLike):
        raise _native.ArgumentError(
            f"compile: text is of type {type(text).__name__}, but must be a str or a Path"
        )
    return make_module(read_source(text), kind)
