"""What autocast does to an op on the CPU. The kind of op decides, as its shapes show it."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ._native import _OpInfo
from ._torch_shapes import Rules

HALVES = torch.bfloat16, torch.float16

Rule = Callable[[Any, Sequence[Any]], Any]


def is_half(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype in HALVES


def run_as_loss(op: Any, arguments: Sequence[Any]) -> Any:
    return op(*(value.float() if is_half(value) else value for value in arguments))


def narrow_results(rules: Rules) -> Rule:
    """The weights keep their precision, and only the results are rounded to self's dtype."""
    like_self = rules.inputs[0] if rules.has_brackets else "element"
    narrowed = [
        shape == like_self and i not in rules.typed for i, shape in enumerate(rules.results)
    ]

    def run_as_norm(op: Any, arguments: Sequence[Any]) -> Any:
        results, tensor = op(*arguments), arguments[0]
        if not is_half(tensor) or any(isinstance(value, torch.dtype) for value in arguments):
            return results
        several = isinstance(results, tuple)
        cast = tuple(
            result.to(tensor.dtype) if narrows and result.dtype == torch.float32 else result
            for result, narrows in zip(results if several else [results], narrowed, strict=True)
        )
        return cast if several else cast[0]

    return run_as_norm


def choose_rule(info: _OpInfo, rules: Rules) -> Rule | None:
    """A loss reduces self against another tensor. A norm has axes, and keeps self's shape."""
    if rules.gives_gradients or info.self_dtype or all(p.type != "tensor" for p in info.params):
        return None
    first, own = rules.results[0], rules.inputs[0]
    if first == "lane" or first == [] and own:
        return run_as_loss
    if first == "element" and rules.dim or first == own and own:
        return narrow_results(rules)
    return None
