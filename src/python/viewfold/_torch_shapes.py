"""The shapes of an op's results, from the arithmetic of its description.

A plan in C does the same on plain integers. Here a size or an int parameter may be a symbol of
torch.compile, and stays one. The rules come from gen/viewfold/model/shapes.lua.
"""

import ast
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import torch

from ._native import _OpInfo

Size = Any  # An int or a torch.SymInt, whose stubs lack most arithmetic.
Shape = list[Size]
Arithmetic = int | list[Any]  # A literal, or an operator and its operands.
Brackets = list[list[str]]  # The named axes of each entry.

OPERATORS = {
    "plus": operator.add,
    "minus": operator.sub,
    "times": operator.mul,
    "over": operator.floordiv,
    "modulo": operator.mod,
}


@dataclass(frozen=True)
class Rules:
    """An argument is given by its position, where self is 0."""

    # The tensors that broadcast to the input, apart from the axes in their brackets.
    inputs: dict[int, Brackets]
    # "element", "lane", brackets, or for a gradient the position of its tensor. With a shape
    # function in C it is "like" if the description says what that gives, and otherwise "function".
    results: list[str | Brackets | int]
    typed: Sequence[int] = ()  # The results that have a dtype of their own.
    like: Sequence[int] = ()  # The tensors that broadcast to such a result.
    is_product: bool = False  # The first result sums products of two tensors, as matmul does.
    has_brackets: bool = False
    dim: int | None = None
    single_dim: bool = False
    keepdim: int | None = None
    reduces: bool = False
    length: Arithmetic | None = None
    # What gives the named axes their lengths, in order: an axis with its arithmetic, or a tensor
    # with the number of an entry.
    steps: Sequence[tuple[str | int, Any]] = ()
    bounds: Sequence[tuple[Arithmetic, Arithmetic]] = ()  # Each is low <= high.

    @classmethod
    def of(cls, info: _OpInfo) -> Self:
        assert info.shapes
        return cls(**ast.literal_eval(info.shapes))

    @property
    def gives_gradients(self) -> bool:
        return isinstance(self.results[0], int)


def broadcast(shapes: Sequence[Sequence[Size]]) -> Shape:
    return list(torch.broadcast_shapes(*shapes))


class Plan:
    """One call. It tells PyTorch what the sizes must satisfy, and lists that in `conditions`.

    The library judges the arguments, so here a bad one need only not crash.
    """

    def __init__(self, rules: Rules, arguments: Sequence[Any]) -> None:
        self.rules, self.arguments = rules, arguments
        self.shapes = {
            i: list(arguments[i].shape) for i in rules.inputs if arguments[i] is not None
        }
        self.conditions: list[Any] = []
        self.lengths: dict[str, Size] = {}
        self.entries: dict[int, Shape] = {}
        self.size: Size = 1
        if rules.has_brackets:
            self.find_leading_axes()
        else:
            self.find_lanes()
        for low, high in rules.bounds:
            self.require(self.evaluate(low) <= self.evaluate(high))
        for subject, how in rules.steps:
            if isinstance(subject, str):
                self.lengths[subject] = self.measure(how)
            elif subject in self.entries:
                self.take_entry(rules.inputs[subject][how], self.entries[subject][how])

    def require(self, condition: Any) -> None:
        self.conditions.append(condition)
        torch._check(condition)

    def evaluate(self, arithmetic: Arithmetic) -> Size:
        match arithmetic:
            case ["size"]:
                return self.size
            case ["param", position]:
                return self.arguments[position]
            case ["count", position]:
                return len(self.arguments[position])
            case ["numel", position]:
                return self.arguments[position].numel()
            case ["axis", name]:
                return self.lengths[name]
            case [name, a, b]:
                return OPERATORS[name](self.evaluate(a), self.evaluate(b))
        return arithmetic

    def measure(self, arithmetic: Arithmetic) -> Size:
        return torch.sym_max(self.evaluate(arithmetic), 0)

    # ---- Without brackets ----

    def find_lanes(self) -> None:
        self.input = broadcast(list(self.shapes.values()))
        rank = len(self.input)
        dims = [] if self.rules.dim is None else self.arguments[self.rules.dim]
        self.takes_all = dims is None
        listed = range(rank) if dims is None else [dims] if isinstance(dims, int) else dims
        self.axes = {axis % rank for axis in listed if rank}
        self.size = math.prod(self.input[axis] for axis in sorted(self.axes))

    def per_lane(self) -> Shape:
        rules = self.rules
        keepdim = self.arguments[rules.keepdim] if rules.keepdim else not rules.reduces
        return self.with_lanes([1] if keepdim else [])

    def per_element(self) -> Shape:
        length = self.size if self.rules.length is None else self.measure(self.rules.length)
        if self.takes_all and self.rules.single_dim or not self.input and length != 1:
            return [length]
        return self.input if self.rules.length is None else self.with_lanes([length])

    def with_lanes(self, sizes: Shape) -> Shape:
        """The input's shape, with `sizes` in the place of each axis of the lanes."""
        parts = (sizes if axis in self.axes else [size] for axis, size in enumerate(self.input))
        return [size for part in parts for size in part]

    # ---- With brackets ----

    def find_leading_axes(self) -> None:
        """With a dim, the entries lie there. `after` counts the leading axes that follow them."""
        counts = {i: len(self.rules.inputs[i]) for i in self.shapes}
        self.after, leading = 0, []
        if self.rules.dim:
            rank = max((len(shape) for i, shape in self.shapes.items() if counts[i]), default=0)
            rank = rank or max(map(len, self.shapes.values())) + 1
            self.after = rank - 1 - (self.arguments[self.rules.dim] or 0) % rank
            leading.append([1] * (rank - 1))
        for i, shape in self.shapes.items():
            if counts[i] == len(shape) == 1:
                shape = shape + [1] * self.after
            shape = [1] * (counts[i] + self.after - len(shape)) + shape
            end = len(shape) - self.after
            self.entries[i] = shape[end - counts[i] : end]
            leading.append(shape[: end - counts[i]] + shape[end:])
        self.input = broadcast(leading)
        if self.rules.dim and counts[0]:
            self.size = self.entries[0][0]

    def take_entry(self, names: list[str], size: Size) -> None:
        """At most one of the axes has no length yet."""
        known = math.prod(self.lengths[name] for name in names if name in self.lengths)
        unknown = [name for name in names if name not in self.lengths]
        if not unknown:
            self.require(size == known)
        elif isinstance(known, int) and known == 0:  # PyTorch makes no symbol of a size of 0.
            self.require(size == 0)
            self.lengths[unknown[0]] = 0
        else:
            self.require(size % known == 0)
            self.lengths[unknown[0]] = size // known

    def with_entries(self, brackets: Brackets) -> Shape:
        entries = [math.prod(self.lengths[name] for name in names) for names in brackets]
        place = len(self.input) - self.after
        return self.input[:place] + entries + self.input[place:]

    # ---- Results ----

    def shape_of(self, result: str | Brackets | int) -> Shape:
        if isinstance(result, int):
            return [] if self.arguments[result] is None else list(self.arguments[result].shape)
        if isinstance(result, list):
            return self.with_entries(result)
        if result == "like":
            like = self.rules.like
            return broadcast([self.arguments[i].shape if i else self.per_element() for i in like])
        return self.per_lane() if result == "lane" else self.per_element()
