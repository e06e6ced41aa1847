"""Bottleneck's functions in viewfold.numpy, against their definitions on one window at a time."""

import importlib.util
import inspect
import math
import os
import pickle
import statistics
import unittest

from support import TestCase, needs_numpy, np

if np:
    import numpy_calls
    import viewfold.numpy as vnp

SEED = os.environ.get("VIEWFOLD_TEST_SEED", "1")
NAN, INF = math.nan, math.inf


def numbers(window):
    return [x for x in window if not math.isnan(x)]


def variance(window, ddof=0):
    kept = numbers(window)
    if not all(map(math.isfinite, kept)):
        return NAN
    return statistics.pvariance(kept) * len(kept) / (len(kept) - ddof)


def steps_back(window, best, worst):
    filled = [worst if math.isnan(x) else x for x in window]
    return filled.index(best(filled))


def rank(window):
    """Equal elements share the mean of their places."""
    ordered = sorted(numbers(window))
    places = [place for place, x in enumerate(ordered) if x == window[0]]
    if not places:
        return NAN
    return 2 * statistics.mean(places) / (len(ordered) - 1) - 1 if len(ordered) > 1 else 0


# Each takes a window with its latest element first.
DEFINITIONS = {
    "move_sum": lambda window: sum(numbers(window)),
    "move_mean": lambda window: sum(numbers(window)) / len(numbers(window)),
    "move_var": variance,
    "move_std": lambda window, ddof=0: math.sqrt(variance(window, ddof)),
    "move_min": lambda window: min(numbers(window)),
    "move_max": lambda window: max(numbers(window)),
    "move_argmin": lambda window: steps_back(window, min, INF),
    "move_argmax": lambda window: steps_back(window, max, -INF),
    "move_median": lambda window: statistics.median(numbers(window)),
    "move_rank": rank,
}


def by_definition(name, a, window, min_count=None, axis=-1, **options):
    result = np.full(a.shape, NAN)
    lanes, results = np.moveaxis(a, axis, -1), np.moveaxis(result, axis, -1)
    for *lane, i in np.ndindex(lanes.shape):
        elements = lanes[tuple(lane)][i::-1][:window].astype("d").tolist()
        if len(numbers(elements)) >= (min_count or window):
            results[(*lane, i)] = DEFINITIONS[name](elements, **options)
    return result


def random_call(dice, name):
    shape = [dice.one(0, 1, 2, 2, 3, 3) for _ in range(dice.one(1, 2, 3))]
    axis = dice.randrange(-len(shape), len(shape))
    shape[axis] = dice.one(1, 2, 7, 19)
    window = dice.randint(1, shape[axis])
    min_count = dice.one(None, 1, dice.randint(1, window))
    options = {"window": window, "min_count": min_count, "axis": axis}
    if name in ("move_var", "move_std"):
        options["ddof"] = dice.randrange(min_count or window)
    return dice.array(shape), options


@needs_numpy
class Moving(TestCase):
    def assertGives(self, got, values, dtype):
        np.testing.assert_array_equal(got, np.array(values, dtype), strict=True)

    def test_random_calls(self):
        for name in DEFINITIONS:
            dice = numpy_calls.Dice(f"{name} {SEED}")
            for a, options in (random_call(dice, name) for _ in range(80)):
                with self.subTest(name, a=a, **options):
                    before, got = a.tobytes(), getattr(vnp, name)(a, **options)
                    dtype = a.dtype if a.dtype.kind == "f" else np.dtype("d")
                    self.assertEqual((got.dtype, got.shape, a.tobytes()), (dtype, a.shape, before))
                    limit = 16 * float(np.finfo(dtype).eps)
                    np.testing.assert_allclose(got, by_definition(name, a, **options), limit, limit)

    def test_an_infinity_leaves_with_its_window(self):
        self.assertGives(vnp.move_sum([1, INF, 1, 1], 2), [NAN, INF, INF, 2], "d")
        self.assertGives(vnp.move_std([1, INF, 1, 3], 2), [NAN, NAN, NAN, 1], "d")

    def test_a_nan_ties_with_the_worst_number(self):
        self.assertGives(vnp.move_argmin([1, NAN, INF, NAN], 2, 1), [0, 1, 0, 0], "d")
        self.assertGives(vnp.move_argmax([1, NAN, -INF, NAN], 2, 1), [0, 1, 0, 0], "d")

    def test_large_integers_are_compared_exactly(self):
        a = [2**62 + 1, 2**62, 2**62 + 2]
        self.assertGives(vnp.move_argmax(a, 3, 1), [0, 1, 0], "d")
        self.assertGives(vnp.move_argmin(a, 3, 1), [0, 0, 1], "d")
        self.assertGives(vnp.move_rank(a, 3, 1), [0, -1, 1], "d")

    def test_a_deviation_whose_square_is_no_float16(self):
        self.assertGives(vnp.move_std(np.float16([0, 2000]), 2), [NAN, 1000], "e")

    def test_push(self):
        for dtype in ("e", "f", "d", ">f", "<f"):
            a = np.array([NAN, 1, NAN, NAN, INF, NAN], dtype)
            self.assertGives(vnp.push(a), [NAN, 1, 1, 1, INF, INF], dtype)
            self.assertGives(vnp.push(a=a, n=1), [NAN, 1, 1, NAN, INF, INF], dtype)
            self.assertGives(vnp.push(a, 0), a, dtype)
            self.assertGives(vnp.push(a.reshape(2, 3), axis=0)[1], [NAN, INF, NAN], dtype)
            self.assertGives(vnp.push(a.reshape(3, 2), 1, 0)[:, 1], [1, 1, NAN], dtype)
            self.assertGives(vnp.push(a[:0]), [], dtype)

    def test_push_copies_what_cannot_hold_nan(self):
        for a in (np.array([2**62 + 1]), np.uint8([7]), np.array([True])):
            self.assertGives(vnp.push(a), a, a.dtype)
            self.assertFalse(np.shares_memory(vnp.push(a), a))

    def test_refusals(self):
        a = np.ones(3)
        for arguments, kind, fragment in (
            ((a, 0), ValueError, "window is 0, but must be from 1 to the axis's length, 3"),
            ((a, 4), ValueError, "window is 4"),
            ((a, 2, 0), ValueError, "min_count is 0, but must be from 1 to the window, 2"),
            ((a, 2, 3), ValueError, "min_count is 3"),
            ((a, 2, 1, 1), ValueError, "axis 1 is out of bounds"),
            ((1.0, 1), ValueError, "out of bounds"),
            ((a, 2.0), TypeError, "window is 2.0, but must be an integer"),
            ((a, 2, "1"), TypeError, "min_count is '1'"),
            ((a, 2, 1, None), TypeError, "axis is None"),
            ((a * 1j, 2), TypeError, "the dtype is complex128"),
        ):
            for name in DEFINITIONS:
                with self.subTest(fragment, name=name), self.assertRefused(kind, fragment):
                    getattr(vnp, name)(*arguments)
        for call, kind, fragment in (
            (lambda: vnp.move_std(a, 2, ddof=0.5), TypeError, "ddof is 0.5"),
            (lambda: vnp.push(a, -1), ValueError, "n is -1, but must not be negative"),
            (lambda: vnp.push(a, 1.5), TypeError, "n is 1.5"),
            (lambda: vnp.push(a, axis=None), ValueError, "axis is None"),
            (lambda: vnp.push(a, axis=1), ValueError, "out of bounds"),
            (lambda: vnp.push(1.0), ValueError, "out of bounds"),
        ):
            with self.subTest(fragment), self.assertRefused(kind, fragment):
                call()

    def test_the_functions_pickle(self):
        for function in (vnp.move_std, vnp.push):
            self.assertIs(pickle.loads(pickle.dumps(function)), function)

    @unittest.skipUnless(importlib.util.find_spec("bottleneck"), "Bottleneck is not installed")
    def test_parameters_are_bottleneck_s(self):
        import bottleneck

        for name in (*DEFINITIONS, "push"):
            ours, theirs = (
                [(p.name, p.default) for p in inspect.signature(f).parameters.values()]
                for f in (getattr(vnp, name), getattr(bottleneck.slow, name))
            )
            self.assertEqual(ours, theirs, name)


if __name__ == "__main__":
    unittest.main()
