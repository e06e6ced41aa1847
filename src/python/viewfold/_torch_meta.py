"""What PyTorch's fake tensors ask of the back end `meta`, which takes only plain integers.

It gives a call's errors and its results' dtypes. It also gives the shapes of an op whose
description has no arithmetic for them, but a shape function in C.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from . import _native
from ._native import Tensor
from ._torch_shapes import Plan, Rules, Shape, Size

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

    def make_plain(self, value: Any, changed: Values) -> Any:
        if isinstance(value, torch.Tensor):
            return on_meta(self.make_plain(value.shape, changed), value.dtype)
        if isinstance(value, list | tuple):
            return [self.make_plain(item, changed) for item in value]
        if isinstance(value, SYMBOLIC):
            return value.node.pytype(value.node.expr.subs(self.present | changed))
        return value

    def run(self, changed: Values) -> list[Outline]:
        results = self.call(self.make_plain(self.arguments, changed))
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
            try:
                results = self.run(values)
            except (_native.ShapeError, _native.ArgumentError) as error:
                errors.append(error)
            else:
                self.present |= values
                return results
        raise errors[0]


# ---- Shape functions ----

# The other values at which a symbol is tried. The large one is odd, so that rounding shows.
SMALL, LARGE = 2, 1_000_003

Places = list[tuple[int, int]]  # Pairs of a result and one of its axes.


def substitute(shapes: list[Shape], places: Places, size: Size) -> list[Shape]:
    return [
        [size if (r, axis) in places else old for axis, old in enumerate(shape)]
        for r, shape in enumerate(shapes)
    ]


class Probe:
    """A shape function cannot take symbols, so each symbolic size is tried at other values.

    If the results' sizes either follow it or stay as they are, it remains a symbol. Otherwise the
    compiled code holds for its present value alone.
    """

    def __init__(self, call: Call, arguments: Sequence[Any], example: Example) -> None:
        self.call, self.arguments, self.example = call, arguments, example
        tensors = [value for value in arguments if isinstance(value, torch.Tensor)]
        self.sizes = {size.node.expr: size for size in find_symbolic(tensors)}
        self.values = {key: example.make_plain(size, {}) for key, size in self.sizes.items()}
        self.present = [list(shape) for shape, _ in example.run({})]

    def shapes_at(self, group: Sequence[Any], value: int) -> list[Shape] | None:
        def change(argument: Any) -> Any:
            plain = self.example.make_plain(argument, {})
            if not isinstance(argument, torch.Tensor):
                return plain
            sizes = [
                value if isinstance(size, torch.SymInt) and size.node.expr in group else now
                for size, now in zip(argument.shape, plain.shape, strict=True)
            ]
            return on_meta(sizes, argument.dtype)

        try:
            return [list(result.shape) for result in self.call(list(map(change, self.arguments)))]
        except _native.Error:
            return None

    def find_followers(self, group: Sequence[Any]) -> Places | None:
        """The axes that have the group's size. None if any other changes with it."""
        now, present = self.values[group[0]], self.present
        large = self.shapes_at(group, LARGE + now)
        if large is None or list(map(len, large)) != list(map(len, present)):
            return None
        places = [(r, axis) for r, shape in enumerate(present) for axis in range(len(shape))]
        followers = [(r, axis) for r, axis in places if large[r][axis] != present[r][axis]]
        trials = {now: present, LARGE + now: large, SMALL: self.shapes_at(group, SMALL)}
        fits = all(
            shapes is None or shapes == substitute(present, followers, value)
            for value, shapes in trials.items()
        )
        return followers if fits else None

    def find_group(self, key: Any) -> tuple[list[Any], Places] | None:
        """Axes that must match may have a symbol each. As few as possible are tied together."""
        equals = [other for other in self.sizes if other != key]
        equals = [other for other in equals if self.values[other] == self.values[key]]
        for count in sorted({0, 1, 2, len(equals)}):
            for others in itertools.combinations(equals, count):
                if (followers := self.find_followers([key, *others])) is not None:
                    return [key, *others], followers
        return None

    def find_shapes(self) -> list[Shape]:
        shapes, ties = self.present, []
        for key, size in self.sizes.items():
            if found := self.find_group(key):
                ties += [(size, self.sizes[other]) for other in found[0]]
                shapes = substitute(shapes, found[1], size)
            else:
                ties.append((size, int(size)))
        for size, other in ties:
            torch._check(size == other)
        return shapes


def infer_results(rules: Rules, call: Call, arguments: Sequence[Any]) -> list[Outline]:
    """Where all sizes are known the library goes first, so that a mistake gets its message."""
    if not (example := Example(call, arguments)).unknown:
        example.run({})
    is_probed = "function" in rules.results
    if is_probed:
        arguments = [int(each) if isinstance(each, torch.SymInt) else each for each in arguments]
    plan = Plan(rules, arguments)
    example = Example(call, arguments)  # The plan has narrowed the symbols' ranges.
    dtypes = [dtype for _, dtype in example.settle(plan.conditions)]
    if is_probed:
        return list(zip(Probe(call, arguments, example).find_shapes(), dtypes, strict=True))
    return list(zip(map(plan.shape_of, rules.results), dtypes, strict=True))
