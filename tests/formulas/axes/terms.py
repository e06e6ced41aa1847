"""Terms of the formula language. Each has its text, and computes its value with NumPy.

Nothing here parses, simplifies or schedules. A value is a whole array, with two leading axes and
then one for each named axis of the op. It has size 1 along those that the term lacks.
"""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

LEADING = 2


class Call:
    """The lengths of one call and the values of its names, with notes on how it went."""

    def __init__(self, lanes, lengths, values, has_exact_integers=False):
        self.lanes, self.lengths, self.values = lanes, lengths, dict(values)
        self.has_exact_integers = has_exact_integers  # else they may wrap as a kernel's numbers
        self.largest = 1.0  # of the finite numbers on the way, which bounds the rounding errors
        self.went_outside = False  # at a position without an else
        self.lacked_elements = False  # for an extreme without a condition

    def note(self, value):
        magnitudes = np.abs(value[np.isfinite(value)], dtype=float)
        self.largest = magnitudes.max(initial=self.largest)

    def place(self, axis):
        return LEADING + list(self.lengths).index(axis)

    def shape(self, axes):
        return self.lanes + tuple(n if axis in axes else 1 for axis, n in self.lengths.items())

    def positions(self, place):
        sizes = self.shape(self.lengths)
        return np.arange(sizes[place]).reshape(
            [n if i == place else 1 for i, n in enumerate(sizes)]
        )


@dataclasses.dataclass(frozen=True)
class Term:
    text: str
    axes: frozenset
    compute: Callable
    rounds: bool = False  # so a comparison of it could go either way
    is_checkable: bool = True  # as a position it needs no else

    def value(self, call, axes=frozenset()):
        value = np.broadcast_to(self.compute(call), call.shape(self.axes | axes))
        if value.dtype.kind == "f" or not call.has_exact_integers or self.rounds:
            call.note(value)
        return value


def made_of(parts, text, axes, compute, rounds=False):
    rounds = rounds or any(part.rounds for part in parts)
    return Term(text, frozenset(axes), compute, rounds, all(part.is_checkable for part in parts))


def axes_of(parts):
    return frozenset().union(*(part.axes for part in parts))


def constant(number):
    return Term(f"({number})", frozenset(), lambda call: number)


def name(text, axes=(), **flags):
    return Term(text, frozenset(axes), lambda call: call.values[text], **flags)


def position(axis):
    return Term(axis, frozenset([axis]), lambda call: call.positions(call.place(axis)))


def length(axis):
    return Term(f"#{axis}", frozenset(), lambda call: call.lengths[axis])


# ---- Functions and operators ----


def of_math(function):
    return np.vectorize(function, otypes=[float])


def dividing(function):
    def divide(a, b):
        by_integer_zero = (b == 0) & (np.result_type(a, b).kind == "i")
        return np.where(by_integer_zero, 0, function(a, b))

    return divide


def shift_left(a, count):
    return np.where((count >= 0) & (count < 64), a << np.clip(count, 0, 63), 0)


def shift_right(a, count):
    return a >> np.where((count >= 0) & (count < 64), count, 63)


def whole(function):
    return lambda a: a if a.dtype.kind == "i" else function(a)


EXACT = {
    "{} + {}": np.add,
    "{} - {}": np.subtract,
    "{} * {}": np.multiply,
    "{} // {}": dividing(np.floor_divide),
    "{} % {}": dividing(np.mod),
    "{} & {}": np.bitwise_and,
    "{} | {}": np.bitwise_or,
    "{} ~ {}": np.bitwise_xor,
    "{} << {}": shift_left,
    "{} >> {}": shift_right,
    "{} < {}": np.less,
    "{} <= {}": np.less_equal,
    "{} > {}": np.greater,
    "{} >= {}": np.greater_equal,
    "{} == {}": np.equal,
    "{} ~= {}": np.not_equal,
    "{} and {}": np.logical_and,
    "{} or {}": np.logical_or,
    "not {}": np.logical_not,
    "~{}": np.invert,
    "-{}": np.negative,
    "abs({})": np.abs,
    "floor({})": whole(np.floor),
    "trunc({})": whole(np.trunc),
    "int({})": lambda a: np.nan_to_num(a).astype(np.int64),
    "isnan({})": np.isnan,
    "isinf({})": np.isinf,
    "minimum({}, {})": np.minimum,
    "maximum({}, {})": np.maximum,
    "where({}, {}, {})": np.where,
}

# Each is smooth everywhere, and none is steep.
ROUNDED = {
    "tanh({})": np.tanh,
    "sigmoid({})": lambda a: 1 / (1 + np.exp(-a)),
    "sin({})": np.sin,
    "erfc({})": of_math(math.erfc),
    "exp(-{}^2)": lambda a: np.exp(-(a**2)),
    "exp2(tanh({}))": lambda a: np.exp2(np.tanh(a)),
    "tan(tanh({}))": lambda a: np.tan(np.tanh(a)),
    "log2(1 + {}^2)": lambda a: np.log2(1 + a**2),
    "sqrt(1 + {}^2)": lambda a: np.sqrt(1 + a**2),
    "lgamma(2 + tanh({}))": lambda a: of_math(math.lgamma)(2 + np.tanh(a)),
    "atan2({}, 2 + tanh({}))": lambda a, b: np.arctan2(a, 2 + np.tanh(b)),
    "{} / (1 + {}^2)": lambda a, b: a / (1 + b**2),
}

# These are safe only where draw.py puts them.
GUARDED = {
    "{}^2": np.square,
    "{} / {}": np.divide,
    "exp({} - {})": lambda a, b: np.exp(a - b),
    "{} * rsqrt(1 + {})": lambda a, b: a / np.sqrt(1 + b),
}


def apply(form, *arguments):
    parts = [part if isinstance(part, Term) else constant(part) for part in arguments]

    def compute(call):
        values = [part.value(call) for part in parts]
        result = (EXACT.get(form) or ROUNDED.get(form) or GUARDED[form])(*values)
        if form == "{} * {}":  # A product of integers may be taken as a number.
            call.note(result)
        return result.astype(np.int64) if result.dtype == bool else result

    text = "(" + form.format(*(part.text for part in parts)) + ")"
    return made_of(parts, text, axes_of(parts), compute, form not in EXACT)


# ---- Reductions. Each takes the elements, and which of them count, along the last axis ----


def average(x, kept):
    return np.where(kept, x, 0).sum(-1) / kept.sum(-1)


def variance(x, kept):
    return average((x - average(x, kept)[..., None]) ** 2, kept)


def largest(x, kept):
    return x.max(-1, where=kept, initial=-np.inf if x.dtype.kind == "f" else -(2**62))


def first_largest(x, kept):
    wins = kept & ((x == largest(x, kept)[..., None]) | np.isnan(x))
    places = np.broadcast_to(np.arange(x.shape[-1]), x.shape)
    return np.where(wins.any(-1), places.min(-1, where=wins, initial=x.shape[-1]), -1)


REDUCTIONS = {
    "sum": lambda x, kept: x.sum(-1, where=kept),
    "prod": lambda x, kept: x.prod(-1, where=kept),
    "mean": average,
    "var": variance,
    "amax": largest,
    "amin": lambda x, kept: -largest(-x, kept),
    "argmax": first_largest,
    "argmin": lambda x, kept: first_largest(-x, kept),
    "any": lambda x, kept: (x != 0).any(-1, where=kept).astype(np.int64),
    "all": lambda x, kept: (x != 0).all(-1, where=kept).astype(np.int64),
}
EXTREMES = ("amax", "amin", "argmax", "argmin")


def reduce(function, term, over, condition=None):
    parts = [term, condition] if condition else [term]
    spanned = axes_of(parts) | frozenset(over)

    def compute(call):
        count = math.prod(call.lengths[axis] for axis in over)
        call.lacked_elements |= count == 0 and function in EXTREMES and not condition

        def in_rows(part):
            places = [call.place(axis) for axis in over]
            moved = np.moveaxis(part.value(call, spanned), places, range(-len(over), 0))
            return moved.reshape(call.shape(spanned - set(over)) + (count,))

        return REDUCTIONS[function](in_rows(term), in_rows(condition or constant(1)) != 0)

    where = f", where = {condition.text}" if condition else ""
    text = f"{function}({term.text}, {', '.join(over)}{where})"
    return made_of(parts, text, spanned - set(over), compute, function in ("mean", "var", "prod"))


# ---- Subscripts and statements ----


def subscript(source, spots, outside=None):
    """`spots` has a position for each of some axes."""
    given = [*spots.values(), outside] if outside else list(spots.values())

    def compute(call):
        items = source.value(call, frozenset(spots))
        index = [call.positions(place) if n != 1 else 0 for place, n in enumerate(items.shape)]
        inside = True
        for axis, spot in spots.items():
            at = spot.value(call)
            within = (at >= 0) & (at < call.lengths[axis])
            call.went_outside |= not outside and not within.all()
            index[call.place(axis)], inside = np.where(within, at, 0), inside & within
        index = [np.broadcast_to(at, call.shape(axes)) for at in index]
        read = items[tuple(index)] if items.size else np.zeros((), items.dtype)
        return np.where(inside, read, outside.value(call) if outside else 0)

    axes = source.axes - set(spots) | axes_of(given)
    items = [f"{axis} = {spot.text}" for axis, spot in spots.items()]
    items += [f"else {outside.text}"] if outside else []
    return made_of([source, *given], f"{source.text}[{', '.join(items)}]", axes, compute)


@dataclasses.dataclass
class Statements:
    """Assignments, in order. With `axis` they are a recurrence along it, and of that dtype."""

    terms: dict
    axis: str | None = None
    dtype: type = float

    def run(self, call):
        # Each round gets at least one more step right, whatever the direction and the step.
        largest_before = call.largest
        for assigned in self.terms if self.axis else ():
            call.values[assigned] = np.zeros((), self.dtype)
        for _ in range(call.lengths[self.axis] + 1 if self.axis else 1):
            call.largest = largest_before
            for assigned, term in self.terms.items():
                call.values[assigned] = term.value(call)
