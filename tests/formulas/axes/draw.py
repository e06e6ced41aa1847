"""Random ops in the whole formula language. `draw.py SEED FIRST COUNT` prints a module of them."""

import dataclasses
import random
import sys

import terms
from terms import Statements, apply, constant, length, position, reduce, subscript

NUMBER, INTEGER, MASK = "number", "integer", "mask"

# No term has more axes, so that the reference's arrays stay small.
MOST_AXES = 4

FORMS = "brackets series brackets entries brackets lanes brackets series brackets pointwise entries"
DTYPES = "float32 float64 float32 float64 float32 int32 float32 float64 float32 int64"

# The lengths that the field `axes` may give, and how a call finds each.
RULES = {
    "groups": lambda lengths, params: params["groups"],
    "window": lambda lengths, params: params["window"],
    "#i - 1": lambda lengths, params: max(lengths["i"] - 1, 0),
    "(#i + 1) // 2": lambda lengths, params: (lengths["i"] + 1) // 2,
}


@dataclasses.dataclass
class Tensor:
    """An operand or a result. Each of its entries is the axes that one of its own is split into."""

    name: str
    entries: list
    dtype: str | None = None
    absent: int | None = None

    @property
    def axes(self):
        return [axis for entry in self.entries for axis in entry]


class Op:
    def __init__(self, seed, number):
        self.dice = random.Random(f"{seed} {number}")
        self.name = f"op{number}"
        self.form = FORMS.split()[number % len(FORMS.split())]
        self.dtype = DTYPES.split()[number % len(DTYPES.split())]
        self.has_floats = self.dtype.startswith("float")
        self.has_brackets = self.form in ("brackets", "entries")
        self.has_subscripts = self.form not in ("lanes", "pointwise")
        self.derivatives = self.pick(0, 0, 0, 1, 1) if self.has_floats else 0
        if self.dtype == "float64" and self.derivatives:
            self.derivatives = self.pick(1, 2)
        # Subscripts on most loads would leave few sums plain enough for register tiles.
        self.subscript_rate = self.pick(0, 0.1, 0.7) if self.has_subscripts else 0
        self.statements, self.spans = [], set()
        self.draw_axes()
        self.draw_tensors()
        for _ in range(self.dice.randrange(4)):
            self.draw_statement()
        self.results = [self.draw_result("first")]
        if self.has_brackets and self.derivatives < 2 and self.chance(0.3):
            self.results.append(self.draw_result("second"))

    def pick(self, *choices):
        return self.dice.choice(choices)

    def chance(self, probability):
        return self.dice.random() < probability

    def some(self, axes, least, most):
        count = min(self.dice.randint(least, most), len(axes))
        return self.dice.sample(sorted(axes), count)

    # ---- The signature ----

    def draw_axes(self):
        self.axes, self.rules = ["index"] if self.form != "pointwise" else [], {}
        if self.has_brackets:
            self.axes = ["i", "j", "k"][: self.pick(1, 2, 2, 3, 3)]
            for axis in self.axes[1:]:
                if self.chance(0.35):
                    self.rules[axis] = self.pick(1, 2, 3, 4, 8, 32, "#i - 1", "(#i + 1) // 2")
        for axis, rule in (("g", "groups"), ("r", self.pick("window", "window", 3, 9))):
            if self.axes and self.chance(0.4 if self.has_subscripts else 0.15):
                self.axes.append(axis)
                self.rules[axis] = rule

    def draw_entries(self, axes):
        """A split may have one axis whose length is not fixed."""
        entries = []
        for axis in axes:
            joined = entries[-1] + [axis] if entries else [axis]
            free = [axis for axis in joined if not isinstance(self.rules.get(axis), int)]
            if entries and len(free) <= 1 and (self.form == "entries" or self.chance(0.5)):
                entries[-1] = joined
            else:
                entries.append([axis])
        return entries[:1] if self.form == "entries" else entries

    def draw_tensor(self, name, least, **fields):
        if not self.has_brackets:
            is_per_lane = not self.axes or name != "self" and self.chance(0.25)
            return Tensor(name, [] if is_per_lane else [["index"]], **fields)
        axes = self.some(self.axes, least, 3)
        if name == "self" and "i" not in axes[: 1 if self.form == "entries" else 3]:
            axes = ["i"] + [axis for axis in axes[1:] if axis != "i"]
        return Tensor(name, self.draw_entries(axes), **fields)

    def draw_tensors(self):
        label = self.pick("int64", "int64", "int32", "int8", "uint8", "int16")
        self.tensors = [
            self.draw_tensor("self", 2),
            self.draw_tensor("w", 1),
            self.draw_tensor("b", 0, absent=self.pick(None, 2)),
            self.draw_tensor("label", 0, dtype=label),
            self.draw_tensor("mask", 0, dtype="bool"),
        ]
        given = {axis for tensor in self.tensors if not tensor.absent for axis in tensor.axes}
        for axis in self.axes:
            if axis not in given and axis not in self.rules:
                self.rules[axis] = "groups"
        own, w, b, label, mask = (
            terms.name(tensor.name, tensor.axes, is_checkable=tensor.dtype is not None)
            for tensor in self.tensors
        )
        self.names = {NUMBER: [own, own, w, b], INTEGER: [label], MASK: [mask]}

    # ---- Terms. Each has some of the axes that it is allowed ----

    def term(self, kind, allowed, depth, exact=False):
        self.spans.add(frozenset(allowed))
        if depth <= 0:
            return self.leaf(kind, allowed, exact)
        if self.axes and self.chance(0.25):
            return self.reduction(kind, allowed, depth, exact)
        draw = {NUMBER: self.number, INTEGER: self.integer, MASK: self.mask}[kind]
        return draw(
            lambda kind, exact=exact: self.term(kind, allowed, self.less(depth), exact), exact
        )

    def less(self, depth):
        return depth - self.pick(1, 1, 2)

    def scalar(self, kind, allowed):
        if kind == MASK:
            return terms.name("flag")
        if kind == NUMBER and self.has_floats:
            return self.pick(constant(0.5), constant(-1.25), constant(0.0), terms.name("s"))
        choices = [constant(self.pick(-1, 0, 1, 2, 3)), terms.name("shift")]
        choices += [length(self.pick(*self.axes))] if self.axes else []
        return self.pick(*choices, *[position(axis) for axis in sorted(allowed)] * 2)

    def leaf(self, kind, allowed, exact=False):
        if self.chance(0.5 if kind == INTEGER else 0.1):
            return self.scalar(kind, allowed)
        names = [name for name in self.names[kind] if not (exact and name.rounds)]
        fitting = [name for name in names if name.axes <= set(allowed)]
        source = self.pick(*(fitting if fitting and self.chance(0.5) else names))
        moved = source.axes - set(allowed)
        if not self.chance(self.subscript_rate):
            function = "any" if kind == MASK else self.pick("sum", "amax")
            return reduce(function, source, sorted(moved)) if moved else source
        if self.chance(0.4):
            moved |= set(self.some(source.axes or self.axes, 1, 2))
        return self.subscripted(kind, source, sorted(moved), allowed) if moved else source

    def number(self, inner, exact):
        choice = self.dice.randrange(12)
        if choice < 3:
            return apply(self.pick("{} + {}", "{} - {}"), inner(NUMBER), inner(NUMBER))
        if choice < 6 and not exact:
            product = apply(
                "{} * {}", inner(NUMBER), inner(self.pick(NUMBER, NUMBER, INTEGER, MASK))
            )
            return dataclasses.replace(product, rounds=self.has_floats)
        if choice < 8 and self.has_floats and not exact:
            form = self.pick(*terms.ROUNDED)
            return apply(form, *(inner(NUMBER) for _ in range(form.count("{}"))))
        if choice == 8:
            divisor = self.pick(2, -3, 0.75 if self.has_floats else 0)
            form = self.pick("{} // {}", "{} % {}", "floor({})", "trunc({})", "abs({})", "-{}")
            return apply(form, *[inner(NUMBER, True), divisor][: form.count("{}")])
        if choice == 9:
            return apply(
                self.pick("minimum({}, {})", "maximum({}, {})"), inner(NUMBER), inner(NUMBER)
            )
        if choice == 10 and not self.has_floats:
            return apply(self.pick("{} & {}", "{} ~ {}", "{} // {}"), inner(NUMBER), inner(NUMBER))
        return apply("where({}, {}, {})", inner(MASK), inner(NUMBER), inner(NUMBER))

    def integer(self, inner, exact):
        choice = self.dice.randrange(10)
        if choice < 6:
            symbol = self.pick(*"+ + - - * * // % % & | ~ >>".split())
            return apply(f"{{}} {symbol} {{}}", inner(INTEGER), inner(INTEGER))
        if choice == 6:
            return apply(
                "{} << {}", inner(INTEGER), apply("{} - {}", apply("{} & {}", inner(INTEGER), 3), 1)
            )
        if choice == 7:
            bounded = apply("minimum({}, {})", apply("abs({})", inner(NUMBER, True)), 99)
            return apply(self.pick("-{}", "~{}", "abs({})"), apply("int({})", bounded))
        if choice == 8:
            return apply("{} + {}", inner(MASK), inner(INTEGER))
        return apply("where({}, {}, {})", inner(MASK), inner(INTEGER), inner(INTEGER))

    def mask(self, inner, exact):
        choice = self.dice.randrange(10)
        if choice < 2:
            return apply(self.pick("{} and {}", "{} or {}"), inner(MASK), inner(MASK))
        if choice == 2:
            return apply("not {}", inner(MASK))
        if choice == 3:
            return apply(self.pick("isnan({})", "isinf({})"), inner(NUMBER, True))
        kind, symbol = self.pick(NUMBER, INTEGER), self.pick(*"< <= > >= == ~=".split())
        return apply(f"{{}} {symbol} {{}}", inner(kind, True), inner(kind, True))

    # ---- Subscripts ----

    def spot(self, axis, allowed):
        """A position, and whether it is likely to stay within the axis."""
        axes = [position(other) for other in self.some(allowed, 2, 2)]
        own = position(axis) if axis in allowed else self.pick(constant(0), *axes)
        step = self.pick(constant(1), constant(2), terms.name("shift"), *axes)
        choice = self.dice.randrange(8)
        if choice < 3:
            return apply(self.pick("{} + {}", "{} - {}"), own, step), False
        if choice == 3:
            return apply("{} - {}", apply("{} - {}", length(axis), 1), own), axis in allowed
        if choice == 4:
            stride = self.pick(constant(2), constant(-1), terms.name("shift"))
            return apply("{} + {}", apply("{} * {}", own, stride), step), False
        if choice == 5:
            return own, self.chance(0.2)
        anywhere = self.term(INTEGER, allowed, self.pick(0, 0, 1))
        return (
            (apply("{} % {}", anywhere, length(axis)), True) if choice == 6 else (anywhere, False)
        )

    def subscripted(self, kind, source, moved, allowed):
        drawn = {axis: self.spot(axis, allowed) for axis in moved}
        spots = {axis: spot for axis, (spot, _) in drawn.items()}
        if all(stays and spot.is_checkable for spot, stays in drawn.values()):
            return subscript(source, spots)
        outside = self.leaf(kind, allowed, True) if self.chance(0.2) else self.scalar(kind, allowed)
        return subscript(source, spots, outside)

    # ---- Reductions ----

    def function_for(self, kind, exact):
        if kind == MASK:
            return self.pick("any", "all")
        if kind == INTEGER:
            return self.pick("sum", "sum", "amax", "amin", "argmax", "argmin")
        rounded = ["mean", "var", "prod"] if self.has_floats else ["prod"]
        return self.pick("sum", "sum", "sum", "amax", "amin", *([] if exact else rounded))

    def element(self, function, kind, term_of):
        if function.startswith("arg"):
            return term_of(self.pick(NUMBER, NUMBER, INTEGER), True)
        if function != "prod":
            return term_of(kind, False)
        if not self.has_floats:
            return apply("where({}, {}, {})", term_of(MASK, True), -1, 1)
        return apply("{} + {}", apply("{} * {}", apply("sin({})", term_of(kind, False)), 0.0625), 1)

    def window(self, function, kind, allowed, exact):
        """The elements and the condition of a reduction over r, which slide along another axis."""
        axis, others = self.pick(*sorted(set(allowed) - {"r"})), set(allowed) - {"r"}
        at = apply(self.pick("{} - {}", "{} + {}"), position(axis), position("r"))
        if self.chance(0.4):
            at = apply("{} - {}", at, self.pick(1, terms.name("shift"), length("r")))
        if self.chance(0.15):
            at = apply("{} * {}", at, self.pick(2, -1))

        def sliding(kind, needs):
            names = [name for name in self.names[kind] if not ((exact or needs) and name.rounds)]
            source = self.pick(*[name for name in names if name.axes <= others] or [None])
            if source is None or self.chance(0.1):
                return apply("{} > {}", at, 1) if kind == MASK else at
            outside = self.leaf(kind, others - {axis} if self.chance(0.8) else others, True)
            read = subscript(source, {axis: at}, outside)
            return apply("maximum({}, {})", read, outside) if self.chance(0.2) else read

        element = self.element(function, kind, sliding)
        return element, sliding(MASK, True) if self.chance(0.5) else None

    def same_group(self, over, allowed, inner):
        group = self.pick(*sorted(set(allowed) - set(over)) * 3, *over)
        labels = self.term(INTEGER, inner - {group}, self.pick(0, 0, 1))
        return apply("{} == {}", *self.dice.sample([labels, position(group)], 2))

    def condition(self, over, allowed, inner, depth):
        choice = self.dice.randrange(9)
        if choice < 5:
            return self.term(MASK, inner, depth - 1) if choice == 4 else None
        same = self.same_group(over, allowed, inner)
        if choice < 7:
            return same
        other = self.same_group(over, allowed, inner) if choice == 7 else self.term(MASK, inner, 1)
        return apply("{} and {}", *self.dice.sample([same, other], 2))

    def reduction(self, kind, allowed, depth, exact):
        function, others = self.function_for(kind, exact), set(self.axes) - set(allowed)
        over = self.some(others if others and self.chance(0.85) else self.axes, 1, self.pick(1, 2))
        allowed = self.some(allowed, MOST_AXES - len(over), MOST_AXES - len(over))
        inner = set(allowed) | set(over)
        if "r" in over and self.has_subscripts and set(allowed) - {"r"} and self.chance(0.8):
            over, (element, condition) = ["r"], self.window(function, kind, allowed, exact)
        else:
            element = self.element(
                function,
                kind,
                lambda kind, needs: self.term(kind, inner, self.less(depth), exact or needs),
            )
            condition = self.condition(over, allowed, inner, depth)
        self.spans.add(frozenset(inner))
        if condition and function == "sum" and self.chance(0.3):
            return reduce(function, apply("where({}, {}, {})", condition, element, 0), over)
        made = reduce(function, element, over, condition)
        # Where no element is left these are not finite, which only a result of floats can show.
        shows = kind == NUMBER and self.has_floats and not self.derivatives and self.chance(0.3)
        if condition and function in ("amax", "amin", "mean", "var") and not shows:
            return apply("where({}, {}, {})", reduce("any", condition, over), made, 0)
        return made

    # ---- The patterns that the compiler looks for ----

    def contraction(self, axes):
        """A sum of products over all but some axes, as in a product of matrices."""
        factors = [self.pick(*self.names[self.pick(NUMBER, NUMBER, NUMBER, INTEGER)]) for _ in "ab"]
        term = apply(
            self.pick("{} * {}", "{} * {}", "{} - {}"), self.pick(*self.names[NUMBER]), factors[0]
        )
        term = apply("{} * {}", term, factors[1]) if self.chance(0.3) else term
        self.spans.add(term.axes | set(axes))
        over = sorted(term.axes - set(axes))
        summed = reduce("sum", term, over) if over else term
        return dataclasses.replace(summed, rounds=self.has_floats)

    def normalized(self):
        x = self.pick(*self.names[NUMBER])
        over = self.some(x.axes or self.axes, 1, 2)
        if self.chance(0.5):
            weight = apply("exp({} - {})", x, reduce("amax", x, over))
            return apply("{} / {}", weight, reduce("sum", weight, over))
        centred = apply("{} - {}", x, reduce("mean", x, over))
        spread = (
            reduce("var", x, over)
            if self.chance(0.5)
            else reduce("mean", apply("{}^2", centred), over)
        )
        return apply("{} * rsqrt(1 + {})", centred, spread)

    # ---- Statements ----

    def add_name(self, kind, term):
        text = f"v{sum(len(statements.terms) for statements in self.statements)}"
        named = dataclasses.replace(terms.name(text, term.axes), rounds=term.rounds)
        self.names[kind] += [dataclasses.replace(named, is_checkable=term.is_checkable)] * 4
        self.statements.append(Statements({text: term}))

    def draw_statement(self):
        kind = self.pick(NUMBER, NUMBER, NUMBER, INTEGER, MASK)
        if self.has_subscripts and self.chance(0.35):
            self.draw_recurrence(kind)
        elif self.axes and self.has_floats and self.chance(0.25):
            self.add_name(NUMBER, self.normalized())
        elif self.chance(0.3):
            self.add_name(NUMBER, self.contraction(self.some(self.axes, 1, 3)))
        else:
            self.add_name(kind, self.term(kind, self.some(self.axes, 1, 3), 2))

    def earlier(self, kind, state, axis, sign, spots):
        at = apply(f"{{}} {sign} {{}}", position(axis), self.pick(1, 1, 1, 1, 2, 3, 70))
        return subscript(state, {axis: at, **spots}, self.leaf(kind, state.axes))

    def step(self, kind, state, axis, sign):
        """An earlier state: in the same place, at a neighbour, or through a reduction."""
        others, choice = sorted(state.axes - {axis}), self.dice.randrange(6)
        spare = sorted(set(self.axes) - state.axes)
        if others and choice == 0:
            return self.earlier(
                kind, state, axis, sign, {others[0]: self.spot(others[0], others)[0]}
            )
        if others and spare and choice < 3:
            self.spans.add(state.axes | {spare[0]})
            earlier = self.earlier(kind, state, axis, sign, {others[0]: position(spare[0])})
            weighted = apply("{} * {}", earlier, self.leaf(kind, state.axes | {spare[0]}))
            if kind == NUMBER and self.has_floats:
                return apply("{} * {}", reduce("mean", weighted, spare[:1]), 0.25)
            return reduce("sum", weighted, spare[:1])
        earlier = self.earlier(kind, state, axis, sign, {})
        if choice == 4:
            return apply("maximum({}, {})", earlier, self.earlier(kind, state, axis, sign, {}))
        if others and choice == 3:
            return apply(
                "{} - {}",
                earlier,
                apply(
                    "{} * {}",
                    reduce("amax", earlier, others[:1]),
                    0.25 if kind == NUMBER and self.has_floats else 2,
                ),
            )
        return earlier

    def next_state(self, kind, past, axes):
        """Errors fade from one step to the next, and integers stay small."""
        fresh, choice = self.term(kind, axes, 1), self.dice.randrange(4)
        if choice == 0:
            past = apply("where({}, {}, {})", self.term(MASK, axes, 1), past, fresh)
        if kind == MASK:
            return apply(self.pick("{} or {}", "{} and {}", "{} ~= {}"), past, fresh)
        if kind == INTEGER or not self.has_floats:
            return apply("{} % {}", apply("{} + {}", past, fresh), 7)
        past = apply("{} * {}", apply("tanh({})", past) if choice == 1 else past, 0.5)
        return apply("maximum({}, {})" if choice == 2 else "{} + {}", past, fresh)

    def draw_recurrence(self, kind):
        axes, sign = self.some(self.axes, 1, 3), self.pick("-", "-", "+")
        number, rounds = len(self.statements), kind == NUMBER and self.has_floats
        states = [
            terms.name(f"{stem}{number}", axes, rounds=rounds, is_checkable=False)
            for stem in self.pick("p", "p", "pq")
        ]
        steps = {}
        for index, state in enumerate(states):
            past = self.step(kind, states[index - 1], axes[0], sign)
            if index > 0 and self.chance(0.5):
                past = apply("minimum({}, {})", states[0], self.step(kind, state, axes[0], sign))
            steps[state.text] = self.next_state(kind, past, axes)
        self.statements.append(Statements(steps, axes[0], float if rounds else int))
        self.names[kind] += states * 5

    def draw_result(self, name):
        kind = NUMBER if self.derivatives else self.pick(NUMBER, NUMBER, NUMBER, INTEGER, MASK)
        entries = self.pick([], [["index"]], [["index"]]) if self.axes else []
        if self.has_brackets:
            entries = self.draw_entries(self.some(self.axes, self.pick(0, 1, 1, 2), 3))
        dtypes = {
            INTEGER: ("int64", "int32"),
            MASK: ("bool",),
            NUMBER: (None, None, None, "float64"),
        }
        dtype = self.pick(*dtypes[kind]) if self.has_floats or kind != NUMBER else None
        result = Tensor(name, entries, dtype)
        term = self.term(kind, result.axes, 3)
        if kind == NUMBER and self.chance(0.3):
            term = self.contraction(result.axes)
        elif kind == NUMBER:
            term = apply(self.pick("{} + {}", "{} * {}"), term, self.term(kind, result.axes, 1))
        self.statements.append(Statements({name: term}))
        return result

    # ---- The description ----

    def spell(self, tensor):
        entries = [
            ", ".join(entry).join("()") if entry[1:] else entry[0] for entry in tensor.entries
        ]
        return tensor.name + (f"[{', '.join(entries)}]" if self.has_brackets else "")

    def is_per_lane(self, tensor):
        return self.axes and not self.has_brackets and not tensor.entries

    def parameter(self, tensor):
        fields = [f'"tensor{"?" if tensor.absent else ""} {self.spell(tensor)}"']
        fields += [f'dtype = "{tensor.dtype}"'] if tensor.dtype else []
        fields += [f"absent = {tensor.absent}"] if tensor.absent else []
        fields += ["per_lane = true"] if self.is_per_lane(tensor) else []
        return "{ " + ", ".join(fields) + " }"

    def description(self):
        params = [self.parameter(tensor) for tensor in self.tensors[1:]]
        params += ['"int groups"', '"int window"', '"int shift"', '"float s"', '"bool flag"']
        returns = [
            f'"{result.dtype or ""} {self.spell(result)}"'.replace('" ', '"')
            for result in self.results
        ]
        rules = [f"{axis} = {rule!r}" for axis, rule in self.rules.items()]
        lines = [
            f"{name} = {term.text}" for each in self.statements for name, term in each.terms.items()
        ]
        fields = {
            "doc": '"A random formula."',
            "dtypes": f'{{ "{self.dtype}" }}',
            "self": self.has_brackets and f'"tensor {self.spell(self.tensors[0])}"',
            "params": "{ " + ", ".join(params) + " }",
            "axes": rules and "{ " + ", ".join(rules) + " }",
            "returns": "{ " + ", ".join(returns) + " }",
            "single_dim": self.form in ("series", "entries") and "true",
            "reduce": self.form in ("series", "lanes") and self.results[0].entries and "false",
            "backward": [None, "true", "2"][self.derivatives],
            "formula": "[==[\n    " + "\n    ".join(lines) + "\n  ]==]",
        }
        body = "".join(f"  {field} = {text},\n" for field, text in fields.items() if text)
        return f'{"op" if self.axes else "pointwise"} "{self.name}" {{\n{body}}}\n'


def ops_of(arguments):
    seed, first, count = map(int, arguments)
    return [Op(seed, number) for number in range(first, first + count)]


if __name__ == "__main__":
    print(
        'module { prefix = "drawn" }', *(op.description() for op in ops_of(sys.argv[1:])), sep="\n"
    )
