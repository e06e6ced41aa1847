"""What PyTorch's fake tensors ask of the back end `meta`, which takes only plain integers.

It gives a call's errors and its results' dtypes. It also gives the shapes that only a shape
function in C knows, and those hold for the present sizes alone.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from . import _native
from ._native import Tensor
from ._torch_shapes import Plan, Rules, Size

Call = Callable[[Sequence[Any]], Sequence[Tensor]]
Values = dict[Any, int]  # For some of sympy's symbols.
Outline = tuple[Sequence[Size], torch.dtype]  # Of a result.

SYMBOLIC = torch.SymInt | torch.SymFloat | torch.SymBool


def dtype_of(tensor: Tensor) -> Any:
    return getattr(torch, tensor.dtype)


def on_meta(sizes: Sequence[int], dtype: torch.dtype) -> Tensor:
    return _native.zeros((), dtype).to("meta").expand(sizes)


def find_symbolic(value: object) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield from find_symbolic(value.shape)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from find_symbolic(item)
    elif isinstance(value, SYMBOLIC):
        yield value


class Example:
    """A call with a number for each symbol. Unlike int(), it ties no compiled code to those."""

    def __init__(self, call: Call, arguments: Sequence[Any]) -> None:
        self.call, self.arguments = call, arguments
        self.present: Values = {}
        self.unknown: Values = {}  # The least value of each symbol that depends on data.
        for value in find_symbolic(arguments):
            shapes = value.node.shape_env
            for symbol in sorted(value.node.expr.free_symbols, key=str):
                if symbol in shapes.backed_var_to_val:
                    self.present[symbol] = shapes.backed_var_to_val[symbol]
                else:
                    self.unknown[symbol] = int(max(shapes.bound_sympy(symbol).lower, 1))

    def make_plain(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return on_meta(self.make_plain(value.shape), value.dtype)
        if isinstance(value, list | tuple):
            return [self.make_plain(item) for item in value]
        if isinstance(value, SYMBOLIC):
            return value.node.pytype(value.node.expr.subs(self.present))
        return value

    def run(self) -> list[Outline]:
        results = self.call(self.make_plain(self.arguments))
        return [(result.shape, dtype_of(result)) for result in results]

    def list_candidates(self, conditions: Sequence[Any]) -> Iterator[Values]:
        """Values for the unknown symbols that may satisfy bounds, equations and splits."""
        numbers = {1, *(int(value) for value in self.present.values() if value >= 1)}
        for condition in find_symbolic(conditions):
            atoms = condition.node.expr.xreplace(self.present).atoms()
            numbers |= {abs(int(atom)) for atom in atoms if atom.is_Integer and atom}
        common = math.lcm(*numbers)
        choices = [
            [least, *sorted(numbers), math.ceil(least / common) * common]
            for least in self.unknown.values()
        ]
        for values in itertools.product(*choices):
            yield dict(zip(self.unknown, values, strict=True))

    def settle(self, conditions: Sequence[Any]) -> list[Outline]:
        """Gives the unknown symbols values that the op takes. Dtypes are the same for all such."""
        errors = []
        for values in self.list_candidates(conditions):
            self.present |= values
            try:
                return self.run()
            except (_native.ShapeError, _native.ArgumentError) as error:
                errors.append(error)
        raise errors[0]


def fix_integers(value: Any) -> Any:
    """Ties the compiled code to the present sizes of a tensor, or to the value of an integer."""
    if isinstance(value, torch.Tensor):
        return value.new_empty([int(size) for size in value.shape])
    return int(value) if isinstance(value, torch.SymInt) else value


def infer_results(rules: Rules, call: Call, arguments: Sequence[Any]) -> list[Outline]:
    """Where all sizes are known the library goes first, so that a mistake gets its message."""
    if "function" in rules.results:
        return Example(call, list(map(fix_integers, arguments))).run()
    if not (example := Example(call, arguments)).unknown:
        example.run()
    plan = Plan(rules, arguments)
    example = Example(call, arguments)  # The plan has narrowed the symbols' ranges.
    found = example.settle(plan.conditions)
    shapes = list(map(plan.shape_of, rules.results))
    if rules.like and (said := example.make_plain(shapes[0])) != list(found[0][0]):
        raise _native.ShapeError(
            f"an op's shape function gives {list(found[0][0])}, but its shape_like says {said}"
        )
    return [(shape, dtype) for shape, (_, dtype) in zip(shapes, found, strict=True)]
