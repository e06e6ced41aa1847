"""Tensors with batch axes, for torch.vmap.

Each tensor of a batched call has one leading axis for each level of vmap, of size 1 if it is the
same for all items. Those axes are bound to dims, so the library does the whole batch in one call.
"""

from collections.abc import Sequence
from typing import Any

import torch

from . import _native
from ._native import Tensor
from ._torch_meta import Outline
from ._torch_shapes import Rules, broadcast


def add_axis(value: Any, axis: int | None, size: int) -> Any:
    """Brings vmap's axis to the front. A tensor that lacks it gets one of the given size."""
    if not isinstance(value, torch.Tensor):
        return value
    return value.expand(size, *value.shape) if axis is None else value.movedim(axis, 0)


def take_item(value: Any, levels: int) -> Any:
    """A fake tensor in the shape of one item."""
    return value.new_empty(value.shape[levels:]) if isinstance(value, torch.Tensor) else value


def find_batch(values: Sequence[Any], levels: int) -> list[Any]:
    return broadcast([v.shape[:levels] for v in values if isinstance(v, torch.Tensor)])


def add_batch(rules: Rules, items: list[Outline], values: Sequence[Any], levels: int) -> Any:
    """A gradient has the batch axes of its tensor, and any other result those of the call."""

    def batch_of(result: object) -> Sequence[Any]:
        if not isinstance(result, int):
            return find_batch(values, levels)
        return [1] * levels if values[result] is None else values[result].shape[:levels]

    return [
        ([*batch_of(result), *shape], dtype)
        for result, (shape, dtype) in zip(rules.results, items, strict=True)
    ]


def bind(tensor: Tensor, dims: Sequence[_native.Dim]) -> Tensor:
    sizes = tensor.shape
    return tensor[tuple(0 if size == 1 else dim for size, dim in zip(sizes, dims, strict=False))]
