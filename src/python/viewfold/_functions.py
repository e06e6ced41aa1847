"""Functions made from the op tables: their names, their documentation and their pickles.

Pickles name `find_function` and `restore_results`, so those two must stay where they are.
"""

import copyreg
import functools
import os
from collections.abc import Iterator, Sequence
from types import ModuleType

from . import _native
from ._native import _Function, _OpInfo, _ParamInfo

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Text = str | os.PathLike[str]
Modules = list[tuple[str, list[_OpInfo]]]
Results = tuple[object, ...]

NUMPY_NAMES = {
    ("dim", "dim"): "axis",
    ("dim", "dim0"): "axis0",
    ("dim", "dim1"): "axis1",
    ("dim", "dim2"): "axis2",
    ("dim[]", "dim"): "axis",
    ("dim[]", "dims"): "axis",
    ("bool", "keepdim"): "keepdims",
}


def parameter_names(op: _OpInfo, for_numpy: bool) -> tuple[str, ...]:
    """A parameter keeps its own name if NumPy's is taken."""
    names = [op.self_name, *(param.name for param in op.params)]
    for place, param in enumerate(op.params if for_numpy else (), 1):
        wanted = NUMPY_NAMES.get((param.type, param.name))
        if wanted and wanted not in names:
            names[place] = wanted
    return tuple(names[1:])


def stem_of(name: str) -> str:
    """The name that overloads share: "squeeze" for "squeeze.dim"."""
    return name.partition(".")[0]


# ---- Documentation ----


def spell(value: object) -> str:
    """`inspect` reads only literals, so infinity is spelt as a number that overflows."""
    return ascii(value) if isinstance(value, str) else ascii(value).replace("inf", "1e999")


def first_trailing_default(params: Sequence[_ParamInfo]) -> int:
    """Python's syntax has no default before a required parameter."""
    return max((i + 1 for i, param in enumerate(params) if param.required), default=0)


def signature_of(op: _OpInfo, names: Sequence[str], inplace: bool, defaults_from: int) -> str:
    parts = [op.self_name]
    for i, (name, param) in enumerate(zip(names, op.params, strict=True)):
        hidden = param.required or i < defaults_from
        parts.append(name if hidden else f"{name}={spell(param.default)}")
    if not (inplace or op.is_view):
        parts += ["*", "out=None"]
    return f"({', '.join(parts)})"


def paragraphs_of(op: _OpInfo, inplace: bool) -> Iterator[str]:
    yield op.doc
    for param in op.params:
        if param.choices:
            yield f"{param.name} is one of {', '.join(map(repr, param.choices))}."
    if inplace:
        yield f"Writes to {op.self_name} and returns it."
    if op.is_list:
        yield "Returns a tuple of views."
    if len(op.results) > 1:
        yield f"Returns the named tuple ({', '.join(op.results)})."


def document(function: _Function, ops: Sequence[_OpInfo], inplace: bool, for_numpy: bool) -> None:
    """What one signature cannot express is spelt out in the text."""
    sections = []
    for op in ops:
        names = parameter_names(op, for_numpy)
        full = signature_of(op, names, inplace, 0)
        valid = signature_of(op, names, inplace, first_trailing_default(op.params))
        function.__text_signature__ = valid if len(ops) == 1 else "(*args, **kwargs)"
        heading = "" if function.__text_signature__ == full else f"{function.__name__}{full}\n"
        sections.append(heading + "\n\n".join(paragraphs_of(op, inplace)))
    if function._dim_form_doc:
        sections.append(function._dim_form_doc)
    function.__doc__ = "\n\n".join(sections) + "\n"


# ---- Results ----


@functools.cache
def result_type(name: str, fields: tuple[str, ...]) -> type[Results]:
    kind = _native._make_result_type(f"viewfold.{name}", fields)
    copyreg.pickle(kind, lambda results: (restore_results, (name, fields, tuple(results))))
    return kind


def restore_results(name: str, fields: tuple[str, ...], items: Results) -> Results:
    return result_type(name, fields)(items)


# ---- Functions ----


def make_function(name: str, ops: Sequence[_OpInfo], inplace: bool, for_numpy: bool) -> _Function:
    overloads = tuple(
        (
            op.address,
            parameter_names(op, for_numpy),
            result_type(name, op.results) if len(op.results) > 1 else None,
        )
        for op in ops
    )
    function = _native._make_function(name, overloads, inplace, for_numpy, ops[0].prefix == "vf")
    function.__name__ = function.__qualname__ = name
    document(function, ops, inplace, for_numpy)
    return function


def group_overloads(ops: Sequence[_OpInfo]) -> dict[tuple[str, bool], list[_OpInfo]]:
    """The ops of each function, under its name and whether it works in place."""
    groups: dict[tuple[str, bool], list[_OpInfo]] = {}
    for op in ops:
        groups.setdefault((stem_of(op.name), False), []).append(op)
        if op.inplace:
            groups.setdefault((stem_of(op.name) + "_", True), []).append(op)
    return groups


def make_functions(modules: Modules, for_numpy: bool) -> dict[str, _Function]:
    functions: dict[str, _Function] = {}
    for module_name, ops in modules:
        for (name, inplace), overloads in group_overloads(ops).items():
            if name in functions:
                raise _native.ArgumentError(
                    f"load_library: {name} is defined twice, "
                    f"the second time by the module {module_name}"
                )
            functions[name] = make_function(name, overloads, inplace, for_numpy)
    return functions


def add_to(module: ModuleType, functions: dict[str, _Function]) -> None:
    for name, function in functions.items():
        function.__module__ = module.__name__
        function._pickled_as = name
        setattr(module, name, function)


def add_stock(module: ModuleType, *, for_numpy: bool) -> dict[str, _Function]:
    functions = make_functions(_native._stock_modules(), for_numpy)
    add_to(module, functions)
    return functions


def add_methods(functions: dict[str, _Function]) -> None:
    for name, function in functions.items():
        setattr(_native.Tensor, name, _native._make_method(function))


def locate(path: Path) -> str:
    """The path as it holds in any folder. One without a slash is for dlopen to search."""
    text = os.fsdecode(path)
    return os.path.realpath(text) if "/" in text else text


def home_for(modules: Modules, given: object) -> ModuleType:
    if not isinstance(given, ModuleType | None):
        raise _native.ArgumentError("load_library: module must be a module or None")
    return given or ModuleType(modules[0][0])


def load(path: Path, module: ModuleType | None, *, for_numpy: bool) -> ModuleType:
    """A module that is made here cannot be imported, so its functions are pickled with the path."""
    modules = _native._open_library(path)
    functions = make_functions(modules, for_numpy)
    home = home_for(modules, module)
    add_to(home, functions)
    if module is None:
        location = locate(path)
        for name, function in functions.items():
            function._pickled_as = (find_function, (location, for_numpy, name))
    return home


load_once = functools.cache(load)


def find_function(path: str, for_numpy: bool, name: str) -> object:
    return getattr(load_once(path, None, for_numpy=for_numpy), name)
