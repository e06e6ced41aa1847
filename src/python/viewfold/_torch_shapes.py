"""The shapes and dtypes of an op's results, for PyTorch's fake tensors.

The back end `meta` gives them, but only for plain integers, and torch.compile has symbols for
sizes that vary. Turning a symbol into its present value makes the compiled code hold for that
value alone. So each symbol is first tried at other values. If the results' sizes either follow it
or stay as they are, it remains a symbol.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import _native
from ._native import Tensor

Call = Callable[..., Sequence[Tensor]]
Shapes = list[tuple[int, ...]]
Size = int | torch.SymInt

# The other values. The large one is odd, so that a size which is rounded shows itself.
SMALL, LARGE = 2, 1_000_003

# Taken as the present value of a size that depends on data, as that of x[mask] does.
UNKNOWN = 1009


def symbol_of(size: Size) -> object:
    return size.node.expr if isinstance(size, torch.SymInt) else None


def value_of(size: Size) -> int:
    """Unlike int(), this does not tie the compiled code to the value."""
    hint = size.node.hint if isinstance(size, torch.SymInt) else size
    return UNKNOWN if hint is None else int(hint)


class Probe:
    """Calls an op on `meta`, with some symbols at another value than their present one."""

    def __init__(self, call: Call, arguments: Sequence[object]) -> None:
        self.call, self.arguments = call, arguments

    def run(self, changed: dict[object, int]) -> Sequence[Tensor]:
        def on_meta(tensor: torch.Tensor) -> Tensor:
            sizes = [changed.get(symbol_of(size), value_of(size)) for size in tensor.shape]
            return _native.zeros((), tensor.dtype).to("meta").expand(sizes)

        return self.call(
            *(on_meta(a) if isinstance(a, torch.Tensor) else a for a in self.arguments)
        )

    def shapes_at(self, group: Sequence[Size], value: int) -> Shapes | None:
        try:
            return [
                result.shape for result in self.run(dict.fromkeys(map(symbol_of, group), value))
            ]
        except _native.Error:
            return None

    def find_followers(
        self, group: Sequence[Size], present: Shapes
    ) -> list[tuple[int, int]] | None:
        """The (result, axis) pairs that have the symbols' size. None if any other changes."""
        now = value_of(group[0])
        large = self.shapes_at(group, LARGE + now)
        if large is None or list(map(len, large)) != list(map(len, present)):
            return None
        places = [(r, axis) for r, shape in enumerate(present) for axis in range(len(shape))]
        followers = [(r, axis) for r, axis in places if large[r][axis] != present[r][axis]]
        for value, shapes in (
            (now, present),
            (LARGE + now, large),
            (SMALL, self.shapes_at(group, SMALL)),
        ):
            if shapes is not None and shapes != substitute(present, followers, value):
                return None
        return followers


def substitute(shapes: Sequence[Any], places: list[tuple[int, int]], size: Size) -> list[Any]:
    return [
        tuple(size if (r, axis) in places else old for axis, old in enumerate(shape))
        for r, shape in enumerate(shapes)
    ]


def infer_results(call: Call, arguments: Sequence[object]) -> list[torch.Tensor]:
    tensors = [argument for argument in arguments if isinstance(argument, torch.Tensor)]
    sizes: list[Size] = [size for tensor in tensors for size in tensor.shape]
    symbols = {symbol_of(size): size for size in sizes if isinstance(size, torch.SymInt)}
    probe = Probe(call, arguments)
    results = probe.run({})
    shapes = present = [result.shape for result in results]
    for size in symbols.values():
        group = [size]
        followers = probe.find_followers(group, present)
        if followers is None:
            # Two axes that must match may have a symbol each.
            group = [other for other in symbols.values() if value_of(other) == value_of(size)]
            followers = probe.find_followers(group, present)
        for other in group:
            torch._check(other == (int(size) if followers is None else size))
        shapes = substitute(shapes, followers or [], size)
    return [
        tensors[0].new_empty(shape, dtype=getattr(torch, result.dtype))
        for shape, result in zip(shapes, results, strict=True)
    ]
