"""The dtypes that PyTorch gives products, losses and norms. An op's description shows its kind."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ._native import _OpInfo
from ._torch_shapes import Rules

HALVES = torch.bfloat16, torch.float16

Rule = Callable[[Any, Sequence[Any]], Any]


def has_weights(info: _OpInfo, rules: Rules) -> bool:
    """Whether self is promoted with other tensors, in an op that is no backward op."""
    has_tensor = any(param.type == "tensor" for param in info.params)
    return has_tensor and not rules.gives_gradients and not info.self_dtype


def find_normed(info: _OpInfo, rules: Rules) -> list[int]:
    """A norm has weights and axes, and keeps self's shape. These results of it are like self."""
    like_self = rules.inputs[0] if rules.has_brackets else rules.dim and "element"
    if not like_self or rules.results[0] != like_self or not has_weights(info, rules):
        return []
    return [
        i for i, shape in enumerate(rules.results) if shape == like_self and i not in rules.typed
    ]


def narrow(dtype: torch.dtype, arguments: Sequence[Any]) -> torch.dtype:
    """The dtype of such a result. The weights keep their precision, and only it is rounded."""
    own: torch.dtype = arguments[0].dtype
    if dtype != torch.float32 or own not in HALVES:
        return dtype
    return dtype if any(isinstance(value, torch.dtype) for value in arguments) else own


def make_norm_rule(normed: list[int]) -> Rule:
    def run_as_norm(op: Any, arguments: Sequence[Any]) -> Any:
        results = op(*arguments)
        several = isinstance(results, tuple)
        cast = tuple(
            result.to(narrow(result.dtype, arguments)) if i in normed else result
            for i, result in enumerate(results if several else [results])
        )
        return cast if several else cast[0]

    return run_as_norm


def make_casting_rule(info: _OpInfo, get_dtype: Callable[[], torch.dtype]) -> Rule:
    """As in PyTorch, float64 stays. So does a tensor that is described with a dtype of its own."""
    own_dtypes = [info.self_dtype, *(param.dtype for param in info.params)]

    def cast(value: Any, own_dtype: str | None) -> Any:
        casts = isinstance(value, torch.Tensor) and value.dtype in (torch.float32, *HALVES)
        return value.to(get_dtype()) if casts and not own_dtype else value

    return lambda op, arguments: op(*map(cast, arguments, own_dtypes))


def choose_rule(info: _OpInfo, rules: Rules) -> Rule | None:
    """What autocast does on the CPU. A loss is any other op that reduces self against a tensor."""
    if not has_weights(info, rules):
        return None
    if rules.is_product:
        return make_casting_rule(info, lambda: torch.get_autocast_dtype("cpu"))
    if rules.results[0] == "lane" or rules.results[0] == [] and rules.inputs[0]:
        return make_casting_rule(info, lambda: torch.float32)
    normed = find_normed(info, rules)
    return make_norm_rule(normed) if normed else None
