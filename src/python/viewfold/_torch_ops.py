"""Registering an op with PyTorch: its schema, its CPU kernel, its fake kernel and its gradient."""

import keyword
import math
import re
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import torch
from torch.autograd.forward_ad import unpack_dual

from . import _functions, _native
from ._native import Tensor, _OpInfo, _ParamInfo
from ._torch_shapes import infer_results

SCHEMA_TYPES = {
    "int": "int",
    "float": "float",
    "bool": "bool",
    "str": "str",
    "scalar": "Scalar",
    "dtype": "ScalarType",
    "tensor": "Tensor",
    "dim": "int",
    "int[]": "int[1]",  # With the 1, a lone integer is taken as a list.
    "dim[]": "int[1]",
    "float[]": "float[]",
}

# ---- Schemas ----


def spell_default(param: _ParamInfo, value: object) -> str | None:
    """The value in a schema's syntax, or None if that cannot express it."""
    if isinstance(value, tuple):
        items = [spell_default(param, item) for item in value]
        if len(items) == 1 and param.type == "dim[]":
            return items[0]
        return None if param.optional or None in items else f"[{', '.join(map(str, items))}]"
    if isinstance(value, str):
        return (
            f'"{value}"' if param.type == "str" and re.fullmatch(r"[\w -]*", value, re.A) else None
        )
    if isinstance(value, int | float) and not (math.isfinite(value) and abs(value) < 2**63):
        return None
    return repr(value)


def spell_name(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def spell_op(name: str) -> str:
    """An op cannot be called `name` either, since torch.ops.PREFIX has that attribute."""
    stem, dot, overload = name.partition(".")
    return ("name_" if stem == "name" else spell_name(stem)) + dot + overload


class Parameter:
    """A schema can have neither a required parameter after a default, nor a default such as `inf`.

    Both get the default None, which then counts as leaving the argument out.
    """

    def __init__(self, param: _ParamInfo, follows_default: bool) -> None:
        self.info = param
        default = "" if param.required else spell_default(param, param.default)
        self.none_omits = follows_default if param.required else default is None
        if self.none_omits or default is None:
            default = "None"
        # An optional list cannot have a list as its default.
        is_axis = param.type in ("dim", "dim[]") and not default.startswith("[")
        mark = "?" if default == "None" or param.optional or is_axis else ""
        self.schema = f"{SCHEMA_TYPES[param.type]}{mark} {spell_name(param.name)}"
        self.schema += f"={default}" if default else ""


def find_differentiable(info: _OpInfo) -> list[bool]:
    """For self and each parameter, whether the backward op returns a gradient for it."""
    arguments = [("tensor", info.self_dtype), *((param.type, param.dtype) for param in info.params)]
    return [kind == "tensor" and (dtype is None or "float" in dtype) for kind, dtype in arguments]


# ---- Kernels ----


def to_viewfold(value: object) -> object:
    """to_dlpack, unlike __dlpack__, takes a tensor that requires a gradient."""
    return torch.to_dlpack(value) if isinstance(value, torch.Tensor) else value


def to_torch(tensor: Tensor) -> torch.Tensor:
    """The fake kernel promises row-major results."""
    return torch.utils.dlpack.from_dlpack(tensor.contiguous().__dlpack__())


@torch.library.custom_op("viewfold_internal::zero_or_refuse", mutates_args=())
def zero_or_refuse(grad: torch.Tensor, message: str) -> torch.Tensor:
    """A 0-d zero, or an error if any of grad is not 0.

    torch.compile traces a gradient for each result that leaves the graph, and passes zeros for one
    that the loss does not use. So only when the code runs is it known whether one is missing.
    """
    if grad.any():
        raise _native.UnsupportedError(message)
    return grad.new_zeros(())


zero_or_refuse.register_fake(lambda grad, message: grad.new_empty(()))


class Op:
    def __init__(self, info: _OpInfo) -> None:
        self.info, self.name = info, spell_op(info.name)
        self.function = _functions.make_function(info.name, [info], inplace=False, for_numpy=False)
        self.parameters = [
            Parameter(param, any(not earlier.required for earlier in info.params[:i]))
            for i, param in enumerate(info.params)
        ]
        self.backward_op: Any = None
        self.backward_all_op: Any = None
        self.forward: Op | None = None  # The op whose backward op this is.

    def schema(self) -> str:
        arguments = [f"Tensor {spell_name(self.info.self_name)}"]
        arguments += [parameter.schema for parameter in self.parameters]
        results = ", ".join(["Tensor"] * len(self.info.results))
        return f"{self.name}({', '.join(arguments)}) -> ({results})"

    def call(self, tensor: object, *arguments: object) -> Sequence[Tensor]:
        """PyTorch leaves out the last arguments if they have their defaults."""
        keywords = {
            parameter.info.name: to_viewfold(value)
            for parameter, value in zip(self.parameters, arguments, strict=False)
            if not (value is None and parameter.none_omits)
        }
        results = self.function(to_viewfold(tensor), **keywords)
        return results if isinstance(results, tuple) else (results,)

    def run(self, *arguments: object) -> object:
        return self.pack([to_torch(result) for result in self.call(*arguments)])

    def fake(self, *arguments: object) -> object:
        return self.pack(infer_results(self.call, arguments))

    @staticmethod
    def pack(results: list[torch.Tensor]) -> object:
        return results[0] if len(results) == 1 else tuple(results)

    def save(self, ctx: Any, inputs: Sequence[object], output: Any) -> None:
        """A result that the loss does not use gets None as its gradient, and not zeros."""
        ctx.set_materialize_grads(False)
        is_tensor = [isinstance(value, torch.Tensor) for value in inputs]
        ctx.save_for_backward(*(v if t else None for v, t in zip(inputs, is_tensor, strict=True)))
        ctx.others = [None if t else v for v, t in zip(inputs, is_tensor, strict=True)]

    def run_backward(self, inputs: Sequence[object], seeds: list[torch.Tensor | None]) -> Any:
        """NAME_backward serves where it can: it does less, and it may have a backward op itself."""
        if self.backward_op and all(seed is None for seed in seeds[1:]):
            return self.backward_op(inputs[0], seeds[0], *inputs[1:])
        return self.backward_all_op(inputs[0], *seeds, *inputs[1:])

    def refuse_others(self, grads: Sequence[torch.Tensor | None]) -> list[torch.Tensor]:
        """A zero for each gradient that arrives at a result for which no backward op takes one."""
        return [
            zero_or_refuse(
                grad.detach(),
                f"{self.info.prefix}::{self.name} has no gradient for its result {name}: "
                "give it a backward op with `all_results = true`, or detach that result",
            )
            for i, (name, grad) in enumerate(zip(self.info.results, grads, strict=True))
            if grad is not None and not self.info.differentiable >> i & 1
        ]

    def explain_missing_backward(self) -> str:
        """A backward op is seldom called by name, so the message names the op that was."""
        missing = f"{self.info.prefix}::{self.name} has no gradient"
        if not self.forward:
            return f"{missing}, since its description has no `backward`"
        if self.forward.forward:
            return f"{missing}, so {self.forward.forward.name} has no third derivative"
        return (
            f"{missing}, so {self.forward.name} has no second derivative, "
            "which takes `backward = 2` in its description"
        )

    def backward(self, ctx: Any, *grads: torch.Tensor | None) -> tuple[object, ...]:
        if not self.backward_all_op:
            raise _native.UnsupportedError(self.explain_missing_backward())
        inputs = [
            other if saved is None else saved
            for saved, other in zip(ctx.saved_tensors, ctx.others, strict=True)
        ]
        zeros = self.refuse_others(grads)
        seeds = [grad for i, grad in enumerate(grads) if self.info.differentiable >> i & 1]
        gradients = self.find_gradients(inputs, seeds, ctx.needs_input_grad)
        # Adding the zeros keeps a compiler from dropping the calls that make them.
        return tuple(None if gradient is None else sum(zeros, gradient) for gradient in gradients)

    def find_gradients(
        self, inputs: Sequence[Any], seeds: list[torch.Tensor | None], needed: Sequence[bool]
    ) -> list[torch.Tensor | None]:
        if all(seed is None for seed in seeds):
            return [
                torch.zeros_like(value) if is_needed else None
                for value, is_needed in zip(inputs, needed, strict=False)
            ]
        computed = self.run_backward(inputs, seeds)
        remaining = iter(computed if isinstance(computed, tuple) else (computed,))
        gradients = [next(remaining) if has else None for has in find_differentiable(self.info)]
        return [
            gradient if is_needed else None
            for gradient, is_needed in zip(gradients, needed, strict=False)
        ]


# ---- Registration ----

# A library's registrations last as long as it does.
libraries: dict[str, torch.library.Library] = {}
registered: dict[str, Op] = {}


def find_overload(prefix: str, name: str) -> Any:
    stem, _, overload = spell_op(name).partition(".")
    return getattr(getattr(getattr(torch.ops, prefix), stem), overload or "default")


def refuse_tangents(name: str, library: torch.library.Library) -> None:
    """Left to itself, PyTorch takes the forward-mode derivative of a custom op to be 0."""
    differentiate = torch.library.get_kernel(name, "AutogradCPU")

    def checked(keys: torch.DispatchKeySet, *arguments: object) -> object:
        for value in arguments:
            if isinstance(value, torch.Tensor) and unpack_dual(value).tangent is not None:
                raise _native.UnsupportedError(f"{name} has no forward-mode derivative")
        return differentiate.call_boxed(keys, *arguments)

    library.impl(name, checked, "AutogradCPU", with_keyset=True)


def register(info: _OpInfo) -> Op:
    """Loading a library again gives the same ops."""
    name = f"{info.prefix}::{spell_op(info.name)}"
    if name in registered:
        if registered[name].info.address != info.address:
            raise _native.ArgumentError(
                f"load_library: another library has registered {name}, so use another prefix"
            )
        return registered[name]
    if info.prefix not in libraries:
        libraries[info.prefix] = torch.library.Library(info.prefix, "FRAGMENT")
    op, library = Op(info), libraries[info.prefix]
    library.define(op.schema(), tags=(torch.Tag.pt2_compliant_tag,))
    library.impl(op.name, op.run, "CPU")
    torch.library.register_fake(name, op.fake, lib=library)
    torch.library.register_autograd(name, op.backward, setup_context=op.save, lib=library)
    refuse_tangents(name, library)
    registered[name] = op
    return op


def link_backward(op: Op, name: str | None) -> Any:
    """PyTorch's overload of one of the op's backward ops, which learns whose it is."""
    if not name:
        return None
    registered[f"{op.info.prefix}::{spell_op(name)}"].forward = op
    return find_overload(op.info.prefix, name)


def add_to(home: ModuleType, modules: _functions.Modules) -> ModuleType:
    """Views are left out, since PyTorch cannot follow a custom op that aliases its input."""
    ops = [register(info) for _, infos in modules for info in infos if not info.is_view]
    for op in ops:
        prefix, stem = op.info.prefix, _functions.stem_of(op.name)
        setattr(home, stem, getattr(getattr(torch.ops, prefix), stem))
        op.backward_op = link_backward(op, op.info.backward)
        op.backward_all_op = link_backward(op, op.info.backward_all)
    return home
