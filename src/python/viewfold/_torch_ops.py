"""Registering an op with PyTorch: its schema, and its kernel for each of PyTorch's tools."""

import functools
import keyword
import math
import re
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

import torch
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad

from . import _functions, _native, _torch_autocast, _torch_batches
from ._native import Tensor, _OpInfo, _ParamInfo
from ._torch_meta import Outline, dtype_of, infer_results
from ._torch_shapes import Rules

SCHEMA_TYPES = {
    "int": "SymInt",
    "float": "float",
    "bool": "bool",
    "str": "str",
    "scalar": "Scalar",
    "dtype": "ScalarType",
    "tensor": "Tensor",
    "dim": "int",
    "int[]": "int[1]",  # With the 1, a lone integer is taken as a list. SymInt[1] refuses it.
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
        # PyTorch leaves out the last arguments if they have the schema's defaults.
        self.default = None if self.none_omits else param.default


def find_differentiable(info: _OpInfo) -> list[int]:
    """The positions of the arguments for which the backward op returns a gradient. Self is 0."""
    arguments = [("tensor", info.self_dtype), *((param.type, param.dtype) for param in info.params)]
    return [
        place
        for place, (kind, dtype) in enumerate(arguments)
        if kind == "tensor" and (dtype is None or "float" in dtype)
    ]


# ---- Kernels ----


def to_viewfold(value: object) -> Any:
    """to_dlpack, unlike __dlpack__, takes a tensor that requires a gradient."""
    return _native.from_dlpack(torch.to_dlpack(value)) if isinstance(value, torch.Tensor) else value


def unpack(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


# Each user's wheel has a copy of this file, perhaps of another release, and so its own namespace.
INTERNAL = __name__.rpartition(".")[0].replace(".", "_") + "_internal"


@torch.library.custom_op(f"{INTERNAL}::zero_or_refuse", mutates_args=())
def zero_or_refuse(grad: torch.Tensor, message: str) -> torch.Tensor:
    """A 0-d zero, or an error if any of grad is not 0.

    torch.compile traces a gradient for each result that leaves the graph, and passes zeros for one
    that the loss does not use. So only when the code runs is it known whether one is missing.
    """
    if grad.any():
        raise _native.UnsupportedError(message)
    return grad.new_zeros(())


zero_or_refuse.register_fake(lambda grad, message: grad.new_empty(()))
zero_or_refuse.register_vmap(lambda _, axes, grad, message: (zero_or_refuse(grad, message), None))


class Variant(NamedTuple):
    """How a call differs from one that a user can write."""

    levels: int = 0  # The number of batch axes, for vmap.
    unwanted: int = 0  # A bit for each gradient to leave out. Its result then means nothing.


PLAIN = Variant()


class Op:
    def __init__(self, info: _OpInfo) -> None:
        self.info, self.name = info, spell_op(info.name)
        self.rules, self.differentiable = Rules.of(info), find_differentiable(info)
        self.function = _functions.make_function(info.name, [info], inplace=False, for_numpy=False)
        self.parameters = [
            Parameter(param, any(not earlier.required for earlier in info.params[:i]))
            for i, param in enumerate(info.params)
        ]
        self.omissible = [i for i, each in enumerate(self.parameters, 1) if each.none_omits]
        # The stock norms have the dtypes of PyTorch's. A user's op is promoted as it is described.
        self.narrowed = _torch_autocast.find_normed(info, self.rules) if info.prefix == "vf" else []
        self.overload: Any = None  # PyTorch's, once the op is defined.
        self.backward_op: Op | None = None
        self.backward_all_op: Op | None = None
        self.forward: Op | None = None  # The op whose backward op this is.

    def list_arguments(self) -> list[str]:
        tensor = f"Tensor {spell_name(self.info.self_name)}"
        return [tensor, *(parameter.schema for parameter in self.parameters)]

    def schema(self) -> str:
        results = ", ".join(["Tensor"] * len(self.info.results))
        return f"{self.name}({', '.join(self.list_arguments())}) -> ({results})"

    def complete(self, arguments: Sequence[Any]) -> list[Any]:
        """With the defaults that PyTorch left out."""
        return [*arguments, *(each.default for each in self.parameters[len(arguments) - 1 :])]

    def call(self, arguments: Sequence[Any], out: object = None) -> Sequence[Tensor]:
        if not self.omissible:
            return unpack(self.function(*arguments, out=out))
        keywords = {
            parameter.info.name: value
            for parameter, value in zip(self.parameters, arguments[1:], strict=False)
            if not (value is None and parameter.none_omits)
        }
        return unpack(self.function(arguments[0], **keywords, out=out))

    def make_result(self, index: int, outline: Outline, arguments: Sequence[Any]) -> Any:
        """PyTorch allocates the results, since it cannot resize memory that it does not own."""
        shape, dtype = outline
        if index in self.narrowed:
            dtype = _torch_autocast.narrow(dtype, arguments)
        return arguments[0].new_empty(shape, dtype=dtype)

    def compute(self, arguments: Sequence[Any], unwanted: int) -> object:
        given = list(map(to_viewfold, arguments))
        results, out = [], []
        for i, each in enumerate(
            self.call([v.to("meta") if type(v) is Tensor else v for v in given])
        ):
            is_wanted = not unwanted >> i & 1
            outline = each.shape if is_wanted else (), dtype_of(each)
            results.append(self.make_result(i, outline, arguments))
            out.append(torch.to_dlpack(results[i]) if is_wanted else None)
        self.call(given, out)
        return self.pack(results)

    def run(self, *arguments: Any) -> object:
        return self.compute(arguments, 0)

    def infer(self, arguments: Sequence[Any]) -> list[Outline]:
        given = self.complete(arguments)
        for i in self.omissible:
            if given[i] is None:
                given[i] = self.parameters[i - 1].info.default
        return infer_results(self.rules, self.call, given)

    def fake(self, *arguments: Any) -> object:
        """A compiler may take the backward graph from its cache, and must then find its ops."""
        for backward in self.backward_op, self.backward_all_op:
            _ = backward and backward.general
        return self.pack(self.allocate(*self.split_variant(arguments)))

    def allocate(self, variant: Variant, arguments: Sequence[Any]) -> list[torch.Tensor]:
        levels = variant.levels
        items = self.infer([_torch_batches.take_item(value, levels) for value in arguments])
        batched = _torch_batches.add_batch(self.rules, items, self.complete(arguments), levels)
        return [
            self.make_result(
                i, ([1] * levels if variant.unwanted >> i & 1 else shape, dtype), arguments
            )
            for i, (shape, dtype) in enumerate(batched)
        ]

    @functools.cached_property
    def general(self) -> "GeneralOp":
        """Few ops ever need this one, so it is defined on first use."""
        op = GeneralOp(self)
        define(op, f"{self.info.prefix}_general")
        return op

    def split_variant(self, arguments: Sequence[Any]) -> tuple[Variant, Sequence[Any]]:
        """The variant, and the description's arguments."""
        return PLAIN, arguments

    def invoke(self, variant: Variant, *arguments: object) -> Any:
        if variant == PLAIN:
            return self.overload(*arguments)
        return self.general.overload(*variant, *arguments)

    def vmap(self, batch: Any, axes: Sequence[Any], *given: Any) -> tuple[object, int]:
        """A gradient would be summed over an axis that its tensor lacks, so there all get it."""
        size = batch.batch_size if self.rules.gives_gradients else 1
        moved = [_torch_batches.add_axis(*pair, size) for pair in zip(given, axes, strict=True)]
        variant, arguments = self.split_variant(moved)
        results = self.invoke(variant._replace(levels=variant.levels + 1), *arguments)
        if self.rules.gives_gradients:  # One that is unwanted, or of an absent tensor, has size 1.
            results = self.pack([each.expand(size, *each.shape[1:]) for each in unpack(results)])
        return results, 0

    @staticmethod
    def pack(results: Sequence[object]) -> object:
        return results[0] if len(results) == 1 else tuple(results)

    def save(self, ctx: Any, inputs: Sequence[object]) -> None:
        """A result that the loss does not use gets None as its gradient, and not zeros."""
        ctx.set_materialize_grads(False)
        is_tensor = [isinstance(value, torch.Tensor) for value in inputs]
        ctx.save_for_backward(*(v if t else None for v, t in zip(inputs, is_tensor, strict=True)))
        ctx.others = [None if t else v for v, t in zip(inputs, is_tensor, strict=True)]

    def choose_backward(self, seeds: list[Any]) -> tuple["Op", list[Any]]:
        """NAME_backward serves where it can: it does less, and it may have a backward op itself."""
        assert self.backward_all_op
        if self.backward_op and all(seed is None for seed in seeds[1:]):
            return self.backward_op, seeds[:1]
        return self.backward_all_op, seeds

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
        variant, inputs = self.split_variant(
            [
                other if saved is None else saved
                for saved, other in zip(ctx.saved_tensors, ctx.others, strict=True)
            ]
        )
        _, needed = self.split_variant(ctx.needs_input_grad[:-1])
        zeros = self.refuse_others(grads)
        seeds = [grad for i, grad in enumerate(grads) if self.info.differentiable >> i & 1]
        gradients = self.find_gradients(variant.levels, inputs, seeds, needed)
        # Adding the zeros keeps a compiler from dropping the calls that make them.
        return tuple(None if gradient is None else sum(zeros, gradient) for gradient in gradients)

    def find_gradients(
        self, levels: int, inputs: Sequence[Any], seeds: list[Any], needed: Sequence[bool]
    ) -> list[torch.Tensor | None]:
        if all(seed is None for seed in seeds):
            return [
                torch.zeros_like(value) if is_needed else None
                for value, is_needed in zip(inputs, needed, strict=False)
            ]
        backward, taken = self.choose_backward(seeds)
        places = [place for place in self.differentiable if place < len(inputs)]
        unwanted = sum(
            1 << i
            for i, place in enumerate(places)
            if inputs[place] is not None and not needed[place]
        )
        results = backward.invoke(Variant(levels, unwanted), inputs[0], *taken, *inputs[1:])
        gradients = dict(zip(places, unpack(results), strict=False))
        return [
            gradients.get(place) if is_needed else None for place, is_needed in enumerate(needed)
        ]


class GeneralOp(Op):
    """The same op, with the fields of a Variant as its first arguments."""

    def __init__(self, plain: Op) -> None:
        super().__init__(plain.info)
        self.backward_op, self.backward_all_op = plain.backward_op, plain.backward_all_op
        self.forward, self.general = plain.forward, self

    def list_arguments(self) -> list[str]:
        return ["int _levels", "int _unwanted", *super().list_arguments()]

    def split_variant(self, arguments: Sequence[Any]) -> tuple[Variant, Sequence[Any]]:
        return Variant(*arguments[:2]), arguments[2:]

    def run(self, *given: Any) -> object:
        variant, arguments = self.split_variant(given)
        if not variant.levels:
            return self.compute(arguments, variant.unwanted)
        dims = [_native.dims(1) for _ in range(variant.levels)]

        def bind(value: object) -> Any:
            is_tensor = isinstance(value, torch.Tensor)
            return _torch_batches.bind(to_viewfold(value), dims) if is_tensor else value

        results = self.allocate(variant, arguments)
        out = [None if variant.unwanted >> i & 1 else bind(each) for i, each in enumerate(results)]
        self.call(list(map(bind, arguments)), out)
        return self.pack(results)

    def backward(self, ctx: Any, *grads: torch.Tensor | None) -> tuple[object, ...]:
        return None, None, *super().backward(ctx, *grads)


# ---- Registration ----

# A library's registrations last as long as it does.
libraries: dict[str, torch.library.Library] = {}
registered: dict[str, Op] = {}


def has_tangent(value: object) -> bool:
    return isinstance(value, torch.Tensor) and forward_ad.unpack_dual(value).tangent is not None


@functools.cache
def leads_to_cpu(raw_keys: int) -> bool:
    """Whether the CPU's kernel is the next after autograd's, with no mode or transform between."""
    below = torch.DispatchKeySet.from_raw_repr(raw_keys) & torch._C._after_autograd_keyset
    return bool(below.highestPriorityTypeId() == torch.DispatchKey.CPU)


def make_autograd_kernel(op: Op) -> Any:
    """It acts as the kernels of PyTorch's own ops do, which torch.func runs once for each level.

    torch.func refuses the kernel that torch.library.register_autograd makes.
    """

    def run_below(keys: Any, arguments: Sequence[object]) -> Any:
        if leads_to_cpu(keys.raw_repr()):  # The way through the dispatcher costs as much as the op.
            return op.run(*arguments)
        with torch._C._AutoDispatchBelowAutograd():
            return op.overload.redispatch(keys & torch._C._after_autograd_keyset, *arguments)

    def forward(ctx: Any, *given: Any) -> Any:
        *arguments, keys = given
        op.save(ctx, arguments)
        # A function's forward turns both off, but the outer levels of torch.func need them.
        with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
            return run_below(keys, arguments)

    def backward(ctx: Any, *grads: torch.Tensor | None) -> tuple[object, ...]:
        return *op.backward(ctx, *grads), None

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    base = torch.autograd.function._SingleLevelFunction
    function: Any = type(op.overload.name().replace("::", "_").replace(".", "_"), (base,), methods)

    def kernel(keys: Any, *arguments: object) -> Any:
        if forward_ad._current_level >= 0 and any(map(has_tangent, arguments)):
            name = f"{op.info.prefix}::{op.name}"
            raise _native.UnsupportedError(f"{name} has no forward-mode derivative")
        if not (torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments)):
            return run_below(keys, arguments)
        with enable_single_level_autograd_function():
            return function.apply(*arguments, keys)

    return kernel


def add_autocast(op: Op, library: torch.library.Library) -> None:
    def kernel(*given: object) -> Any:
        assert rule
        variant, arguments = op.split_variant(given)
        with torch._C._ExcludeDispatchKeyGuard(torch.DispatchKeySet(torch.DispatchKey.AutocastCPU)):
            return rule(functools.partial(op.invoke, variant), arguments)

    if rule := _torch_autocast.choose_rule(op.info, op.rules):
        library.impl(op.name, kernel, "AutocastCPU")


def mend_tracing(op: Op, library: torch.library.Library) -> None:
    """An optional list cannot have a list as its default, but torch.jit.trace takes no other."""

    def kernel(keys: Any, *given: object) -> Any:
        arguments = [*given, *(each.default_value for each in formals[len(given) :])]
        for i in lists:
            arguments[i] = [arguments[i]] if isinstance(arguments[i], int) else arguments[i]
        return trace.call_boxed(keys, *arguments)

    formals = op.overload._schema.arguments
    if lists := [i for i, each in enumerate(formals) if str(each.type) == "Optional[List[int]]"]:
        trace = torch.library.get_kernel(op.overload, torch._C._dispatch_key_parse("Tracer"))
        library.impl(op.name, kernel, "Tracer", with_keyset=True)


def define(op: Op, namespace: str) -> None:
    if namespace not in libraries:
        libraries[namespace] = torch.library.Library(namespace, "FRAGMENT")
    library = libraries[namespace]
    library.define(op.schema(), tags=(torch.Tag.pt2_compliant_tag,))
    stem, _, overload = op.name.partition(".")
    op.overload = getattr(getattr(getattr(torch.ops, namespace), stem), overload or "default")
    library.impl(op.name, op.run, "CPU")
    library.impl(op.name, make_autograd_kernel(op), "Autograd", with_keyset=True)
    torch.library.register_fake(op.overload, op.fake, lib=library)
    torch.library.register_vmap(op.overload, op.vmap, lib=library)
    add_autocast(op, library)
    mend_tracing(op, library)


def register(info: _OpInfo) -> Op:
    """Loading a library again gives the same ops."""
    name = f"{info.prefix}::{spell_op(info.name)}"
    if name in registered:
        if registered[name].info.address != info.address:
            raise _native.ArgumentError(
                f"load_library: another library has registered {name}, so use another prefix"
            )
        return registered[name]
    op = Op(info)
    define(op, info.prefix)
    registered[name] = op
    return op


def link_backward(op: Op, name: str | None) -> Op | None:
    """One of the op's backward ops, which learns whose it is."""
    if not name:
        return None
    backward = registered[f"{op.info.prefix}::{spell_op(name)}"]
    backward.forward = op
    return backward


def add_to(home: ModuleType, modules: _functions.Modules) -> ModuleType:
    """Views are left out, since PyTorch cannot follow a custom op that aliases its input."""
    ops = [register(info) for _, infos in modules for info in infos if not info.is_view]
    for op in ops:
        prefix, stem = op.info.prefix, _functions.stem_of(op.name)
        setattr(home, stem, getattr(getattr(torch.ops, prefix), stem))
        op.backward_op = link_backward(op, op.info.backward)
        op.backward_all_op = link_backward(op, op.info.backward_all)
    return home
