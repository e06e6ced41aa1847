"""`compare.py LIBRARY SEED FIRST COUNT` calls the ops of draw.py on random shapes and layouts.

Results must be those of the reference, and gradients its finite differences.
"""

import collections
import math
import sys
import traceback

import draw
import numpy as np
import terms
import viewfold as vf

# The most elements in each call of an op. The first two may be large enough for threads.
MOST_WORK = (400_000, 100_000, 30_000, 30_000, *[6_000] * 8)

# Around the widths of vectors, tiles (16), blocks (64) and the runs of a sum (128).
LENGTHS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 63, 65, 129, 150, 270)
LANES = ((1, 1), (1, 1), (1, 2), (3, 1), (2, 3), (1, 9), (2, 17), (1, 70))

# Beyond this a value may have overflowed or lost its last digits in a kernel of 32 bits.
LARGEST = 1e6

# Integers at which a kernel of 32 bits must give way to one of 64.
LARGE = {"int32": (70_000, 2**24 + 1, 2**31 - 1, -(2**31))}
LARGE["int64"] = (*LARGE["int32"], 2**31, 2**32 + 1, -(2**32))

tally = collections.Counter()


class Trial:
    """The arguments of one call. Tensors are held as the reference has them."""

    def __init__(self, op, dice, is_smooth, most):
        self.op, self.dice = op, dice
        self.draw_lengths(most)
        while self.work() > most:
            self.draw_lengths(most)
        self.dim = self.pick((0, 1, 2))
        self.tensors = {
            tensor.name: self.draw_tensor(tensor, is_smooth)
            for tensor in op.tensors
            if not tensor.absent or self.pick((True, False))
        }

    def pick(self, choices):
        return choices[self.dice.integers(len(choices))]

    def is_large(self, probability):
        """Without named axes, an op with no kernel of 64 bits may refuse large integers."""
        takes_any = self.op.has_brackets or self.op.rules or self.op.dtype == "float64"
        return takes_any and self.dice.random() < probability

    def draw_lengths(self, most):
        def any_length():
            return 0 if self.dice.random() < 0.02 else self.pick(LENGTHS[: self.pick((5, 11, 17))])

        self.params = {
            "groups": any_length(),
            "window": any_length(),
            "shift": self.pick(LARGE["int64"] if self.is_large(0.1) else range(-2, 4)),
        }
        self.params |= {"s": self.pick((-0.75, 0.25, 1.5)), "flag": self.pick((True, False))}
        self.lanes, self.lengths = (2, 0) if self.dice.random() < 0.01 else self.pick(LANES), {}
        for axis in self.op.axes:
            rule = self.op.rules.get(axis)
            found = draw.RULES[rule](self.lengths, self.params) if rule in draw.RULES else rule
            self.lengths[axis] = any_length() if found is None else found

    def work(self):
        spans = [*self.op.spans, *(tensor.axes for tensor in self.op.tensors)]
        steps = max(self.lengths.get(each.axis, 0) for each in self.op.statements)
        elements = max(math.prod(self.lengths[axis] or 1 for axis in span) for span in spans)
        return (
            math.prod(self.lanes) * elements * max(steps / 8, 1) / 32 ** self.has_long_fixed_axis()
        )

    def has_long_fixed_axis(self):
        return list(self.op.rules.values()).count(32) > 1

    def draw_tensor(self, tensor, is_smooth):
        """Quarters give ties and exact sums. Smooth numbers have few ties, and sums still exact."""
        shape = list(terms.Call(self.lanes, self.lengths, {}).shape(tensor.axes))
        may_repeat = tensor.name != "self" and not self.op.is_per_lane(tensor)
        for place in range(len(shape) if not self.op.has_brackets else terms.LEADING):
            if may_repeat and self.dice.random() < 0.3:
                shape[place] = 1
        if tensor.dtype:
            low, high = {"bool": (0, 2), "uint8": (0, 6)}.get(tensor.dtype, (-1, 6))
            items = self.dice.integers(low, high, shape)
            if items.size and tensor.dtype in LARGE and self.is_large(0.3):
                items.flat[self.dice.integers(items.size, size=3)] = self.pick(LARGE[tensor.dtype])
            return items
        if not self.op.has_floats:
            return self.dice.integers(-8, 9, shape)
        steps = 2**15 if is_smooth else 4
        items = self.dice.integers(-2 * steps, 2 * steps + 1, shape) / steps
        if items.size and not is_smooth and self.dice.random() < 0.15:
            items.flat[self.dice.integers(items.size)] = self.pick((np.nan, np.inf, -np.inf))
        return items

    def reference(self, changed=()):
        number = float if self.op.has_floats else int
        absent = {each.name: number(each.absent) for each in self.op.tensors if each.absent}
        values = absent | self.params | self.tensors | dict(changed)
        values["flag"] = int(values["flag"])
        call = terms.Call(self.lanes, self.lengths, values, self.op.has_floats)
        for statements in self.op.statements:
            statements.run(call)
        for result in self.op.results:
            value = np.broadcast_to(call.values[result.name], call.shape(result.axes))
            call.values[result.name] = value
            if result.dtype != "int64":
                call.note(value)
        return call

    # ---- From the reference's arrays to the op's ----

    def shaped(self, tensor, array):
        order = [terms.LEADING + self.op.axes.index(axis) for axis in tensor.axes]
        sizes = dict(zip(self.op.axes, array.shape[terms.LEADING :], strict=True))
        entries = tuple(math.prod(sizes[axis] for axis in entry) for entry in tensor.entries)
        array = np.moveaxis(array, order, range(terms.LEADING, terms.LEADING + len(order)))
        if self.op.axes and not self.op.has_brackets:
            entries = entries or (1,)
        array = array.reshape(array.shape[: terms.LEADING] + entries)
        return np.moveaxis(array, -1, self.dim) if entries and self.op.form != "brackets" else array

    def laid_out(self, array, dtype):
        """A copy that is dense, or has its axes in any order, with gaps, or backwards."""
        if self.pick((True, False)):
            return np.array(array, dtype, order="C")
        order = self.dice.permutation(array.ndim)
        steps = [self.pick((1, 1, 2, -1)) for _ in order]
        room = np.zeros(
            [array.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)], dtype
        )
        copy = room[(*(slice(None, None, step) for step in steps), ...)].transpose(
            np.argsort(order)
        )
        copy[...] = array
        return copy

    def operand(self, tensor, array, dtype=None):
        dtype = dtype or tensor.dtype or self.op.dtype
        copy = self.laid_out(array, "uint8" if dtype == "bool" else dtype)
        return vf.from_dlpack(copy).cast("bool") if dtype == "bool" else vf.from_dlpack(copy)

    def argument(self, tensor, array, is_plain):
        """Unless it is plain, it may lack its leading axes, and be of a narrower dtype."""
        shaped = self.shaped(tensor, array)
        if is_plain or tensor.name == "self":
            return self.operand(tensor, shaped)
        if array.shape[: terms.LEADING] == (1, 1) and self.op.has_brackets and self.pick((0, 1)):
            is_at_dim = self.op.form == "entries" and tensor.entries
            shaped = shaped.reshape(shaped.size if is_at_dim else shaped.shape[terms.LEADING :])
        narrower = "float16" if self.op.has_floats else "int8"
        is_held = not tensor.dtype and np.array_equal(shaped, shaped.astype(narrower), True)
        return self.operand(tensor, shaped, narrower if is_held and self.pick((0, 1)) else None)

    def arguments(self, changed=(), is_plain=True):
        arrays = self.tensors | dict(changed)
        given = {each.name: None for each in self.op.tensors}
        for each in self.op.tensors:
            if each.name in arrays:
                given[each.name] = self.argument(each, arrays[each.name], is_plain)
        if self.op.form not in ("brackets", "pointwise"):
            given["dim"] = self.dim - self.pick((0, 3))
        if self.op.form in ("series", "lanes") and not self.op.results[0].entries:
            given["keepdim"] = True
        return given | self.params


def call(library, name, arguments):
    arguments = dict(arguments)
    made = getattr(library, name)(arguments.pop("self"), **arguments)
    made = made if isinstance(made, tuple) else (made,)
    return [np.from_dlpack(tensor.cast("float64")) for tensor in made], made


def call_on_any_threads(library, name, arguments):
    vf.set_threads(3)
    shared, _ = call(library, name, arguments)
    vf.set_threads(1)
    alone, tensors = call(library, name, arguments)
    for a, b in zip(shared, alone, strict=True):
        np.testing.assert_array_equal(a, b, f"{name} depends on the threads")
    return alone, tensors


def precision(op):
    return 1e-12 if op.dtype == "float64" else 2e-5


def check_results(library, trial, expected):
    op = trial.op
    arguments = trial.arguments(is_plain=False)
    arrays, tensors = call_on_any_threads(library, op.name, arguments)
    out = [
        trial.operand(result, np.ones_like(array))
        for result, array in zip(op.results, arrays, strict=True)
    ]
    written, _ = call(library, op.name, arguments | {"out": tuple(out) if out[1:] else out[0]})
    np.testing.assert_allclose(
        flat(written), flat(arrays), 0, precision(op) * expected.largest, err_msg="out"
    )
    for result, actual, tensor in zip(op.results, arrays, tensors, strict=True):
        wanted = trial.shaped(result, expected.values[result.name])
        is_exact = not op.has_floats or result.dtype not in (None, "float64")
        assert (tensor.dtype, actual.shape) == (result.dtype or op.dtype, wanted.shape)
        tolerance = 0 if is_exact else precision(op) * expected.largest
        np.testing.assert_allclose(actual, wanted, 0, tolerance, err_msg=result.name)
    tally["results"] += 1


def check_slope(what, terms_of_slope, loss, tolerance):
    """`loss` gives the terms of a sum, some way along a direction. At a kink anything will do.

    The two steps differ. At a tie a gradient lies halfway between those on either side, and with
    equal steps that jump would look like a steep slope.
    """
    step = 1e-7
    behind, here, ahead = (loss(distance) for distance in (-step, 0, 2 * step))
    before, after = (here - behind) / step, (ahead - here) / (2 * step)
    scale = 1 + np.abs(terms_of_slope).sum() + np.abs(after).sum()
    allowed = tolerance * scale + 1e-7 * np.abs(here).sum()
    if not np.abs(after - before).sum() <= 1e-4 * scale:
        tally["kinks"] += 1
        return
    actual, expected = terms_of_slope.sum(), (2 * before.sum() + after.sum()) / 3
    assert abs(actual - expected) <= allowed, f"{what} gives the slope {actual}, not {expected}"
    tally["slopes"] += 1


def flat(arrays):
    return np.concatenate([np.ravel(array) for array in arrays])


def seeded_arguments(trial, seeds, changed=()):
    results = trial.op.results
    names = [f"grad_{result.name}" for result in results] if results[1:] else ["grad"]
    given = {
        name: trial.argument(result, seeds[result.name], True)
        for name, result in zip(names, results, strict=True)
    }
    return trial.arguments(changed) | given


def check_each_alone(library, name, arguments, gradients, tolerance):
    """Leaving the others out may change the order of a sum, or the range that it needs."""
    arguments = dict(arguments)
    tensor = arguments.pop("self")
    for place, gradient in enumerate(gradients):
        alone = vf.zeros(gradient.shape, "float64")
        out = [alone if other == place else None for other in range(len(gradients))]
        getattr(library, name)(tensor, **arguments, out=out)
        allowed = tolerance * (1 + np.abs(gradient).max(initial=0))
        np.testing.assert_allclose(np.from_dlpack(alone), gradient, 0, allowed)


def check_gradients(library, trial, seeds):
    op = trial.op
    name = op.name + ("_backward_all" if op.results[1:] else "_backward")
    arguments = seeded_arguments(trial, seeds)
    gradients, _ = call_on_any_threads(library, name, arguments)
    check_each_alone(library, name, arguments, gradients, precision(op))
    for tensor, gradient in zip(op.tensors, gradients, strict=False):
        if tensor.name not in trial.tensors:
            continue
        start = trial.tensors[tensor.name]
        direction = trial.dice.normal(size=start.shape)
        assert gradient.shape == trial.shaped(tensor, start).shape

        def loss(distance, tensor=tensor, start=start, direction=direction):
            values = trial.reference({tensor.name: start + distance * direction}).values
            return flat(seed * values[name] for name, seed in seeds.items())

        slope = gradient * trial.shaped(tensor, direction)
        check_slope(f"grad_{tensor.name}", slope, loss, max(precision(op), 1e-6))


def check_second_derivatives(library, trial, seeds):
    """Against finite differences of the backward op, along all of its inputs at once."""
    op, first = trial.op, trial.op.name + "_backward"
    inputs = [tensor for tensor in op.tensors[:3] if tensor.name in trial.tensors]
    starts = {tensor.name: trial.tensors[tensor.name] for tensor in inputs} | seeds
    directions = {name: trial.dice.normal(size=start.shape) for name, start in starts.items()}
    weights = {each.name: trial.dice.normal(size=starts[each.name].shape) for each in inputs}

    def loss(distance):
        moved = {name: start + distance * directions[name] for name, start in starts.items()}
        gradients, _ = call(library, first, seeded_arguments(trial, moved, moved))
        return flat(
            trial.shaped(each, weights[each.name]) * gradient
            for each, gradient in zip(inputs, gradients, strict=False)
        )

    given = {
        f"grad_grad_{each.name}": trial.argument(each, weights[each.name], True) for each in inputs
    }
    gradients, _ = call(library, first + "_backward", seeded_arguments(trial, seeds) | given)
    in_order = [inputs[0], op.results[0], *inputs[1:]]
    slope = flat(
        trial.shaped(each, directions[each.name]) * gradient
        for each, gradient in zip(in_order, gradients, strict=False)
    )
    check_slope("the second derivative", slope, loss, 1e-6)


def check_refusal(library, trial):
    try:
        call(library, trial.op.name, trial.arguments())
    except IndexError as error:
        assert "is outside the axis" in str(error)
    else:
        raise AssertionError("a position outside its axis was not refused")


def check_trial(library, trial, is_smooth):
    expected = trial.reference()
    tally["calls"] += 1
    if expected.lacked_elements or expected.largest > LARGEST:
        return
    if expected.went_outside:
        check_refusal(library, trial)
        return
    check_results(library, trial, expected)
    values = [expected.values[result.name] for result in trial.op.results]
    if is_smooth and np.isfinite(flat(values)).all():
        seeds = {
            result.name: trial.dice.integers(-8, 9, value.shape) / 4
            for result, value in zip(trial.op.results, values, strict=True)
        }
        check_gradients(library, trial, seeds)
        if trial.op.derivatives == 2:
            check_second_derivatives(library, trial, seeds)


def passes(library, op, seed):
    for number in range(len(MOST_WORK)):
        dice = np.random.default_rng([seed, int(op.name[2:]), number])
        is_smooth = op.derivatives > 0 and number % 2 == 1
        trial = Trial(op, dice, is_smooth, MOST_WORK[number])
        try:
            check_trial(library, trial, is_smooth)
        except Exception:
            print(f"FAILED: {op.name}, call {number}", op.description(), sep="\n")
            print(trial.lanes, trial.lengths, trial.params, f"dim {trial.dim}")
            print(traceback.format_exc(limit=-2))
            return False
    return True


def main():
    np.seterr(all="ignore")
    library = vf.load_library(sys.argv[1])
    failed = [op for op in draw.ops_of(sys.argv[2:]) if not passes(library, op, int(sys.argv[2]))]
    print(dict(tally))
    assert not failed
    assert tally["results"] > tally["calls"] / 2 and tally["slopes"] >= tally["kinks"]


if __name__ == "__main__":
    main()
