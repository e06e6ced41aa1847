"""A function of viewfold.numpy that has a name of NumPy's does what NumPy's does."""

import inspect
import math
import os
import pickle
import sys
import unittest
import warnings

import viewfold as vf

from support import TestCase, needs_numpy, np

if np:
    import numpy_calls
    import viewfold.numpy as vnp

SEED = os.environ.get("VIEWFOLD_TEST_SEED", "1")
CALLS = int(os.environ.get("VIEWFOLD_NUMPY_CALLS", "150"))
WARNINGS = ("Mean of empty slice", "All-NaN slice", "All-NaN axis", "Degrees of freedom <= 0")

needs_recent_numpy = unittest.skipUnless(
    np and np.lib.NumpyVersion(np.__version__) >= "2.5.0", "the rules are those of NumPy 2.5"
)


def numpy_s(name):
    return getattr(np, name, None) or getattr(np.linalg, name, None)


def outcome(function, arguments, options):
    """The result or the exception, and the warnings that do not come from the processor's flags."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except (ArithmeticError, IndexError, TypeError, ValueError) as error:
            return error, set()
    return result, {text for text in WARNINGS for w in caught if text in str(w.message)}


def with_out(function, arguments, options):
    """Makes an array of the dtype that the option `out` names, in the shape that the call needs."""
    if "out" not in options:
        return options
    plain = {name: value for name, value in options.items() if name not in ("out", "casting")}
    result, _ = outcome(function, arguments, plain)
    if isinstance(result, Exception):
        return plain
    return options | {"out": np.ones(result.shape, options["out"])}


def tolerance(arguments, options, result):
    """A few roundings in the narrowest float dtype that the call may compute in."""
    dtypes = [np.dtype(options.get("dtype")), result.dtype]
    for dtype in (x.dtype for x in arguments if hasattr(x, "dtype")):
        dtypes.append(np.promote_types(dtype, "e") if "out" in options else dtype)
    return 16 * max(float(np.finfo(dtype).eps) for dtype in dtypes if dtype.kind == "f")


@needs_numpy
class RandomCalls(TestCase):
    def assertSameResult(self, got, want, arguments, options):
        self.assertIsInstance(got, np.generic if np.isscalar(want) else type(want))
        if isinstance(want, list | tuple):
            for pair in zip(got, want, strict=True):
                self.assertSameResult(*pair, arguments, options)
            return
        self.assertEqual(
            (got.dtype.newbyteorder("="), got.shape), (want.dtype.newbyteorder("="), want.shape)
        )
        if isinstance(source := arguments[0], np.ndarray):
            self.assertEqual(np.shares_memory(got, source), np.shares_memory(want, source))
        self.assertEqual(got.flags.writeable, want.flags.writeable)
        if want.dtype.kind == "f":
            limit = tolerance(arguments, options, want)
            np.testing.assert_allclose(got.astype("d"), want.astype("d"), limit, limit)
        else:
            np.testing.assert_array_equal(got, want)

    def compare(self, name, reference):
        """Returns how many of the calls had a result."""
        results = 0
        for arguments, asked in numpy_calls.calls(name, SEED, CALLS):
            with self.subTest(name, arguments=arguments, options=asked):
                options = with_out(reference, arguments, asked)
                want, warned = outcome(reference, arguments, options)
                options = with_out(reference, arguments, asked)
                got, our_warnings = outcome(getattr(vnp, name), arguments, options)
                if isinstance(want, Exception):
                    self.assertIsInstance(got, kind_of(want), want)
                    continue
                self.assertNotIsInstance(got, Exception, want)
                self.assertSameResult(got, want, arguments, options)
                self.assertEqual(our_warnings, warned)
                self.assertIs(got, options.get("out", got))
                results += 1
        return results

    @needs_recent_numpy
    def test_against_numpy(self):
        for name in numpy_calls.MAKERS:
            self.assertGreater(self.compare(name, numpy_s(name)), CALLS // 5, name)

    def test_shortcuts_against_the_functions_that_they_shorten(self):
        for name in numpy_calls.MAKERS:
            if general := getattr(getattr(vnp, name), "__wrapped__", None):
                self.assertGreater(self.compare(name, general), CALLS // 5, name)


def kind_of(error):
    """The class that a caller would catch."""
    kinds = vnp.AxisError.__bases__[1], OverflowError, IndexError, TypeError, ValueError
    return next(kind for kind in kinds if isinstance(error, kind))


@needs_recent_numpy
class Signatures(TestCase):
    def test_every_shared_name_is_tried(self):
        shared = {name for name in dir(vnp) if not name.startswith("_") and numpy_s(name)}
        self.assertEqual(shared, set(numpy_calls.MAKERS))

    def test_parameters_are_numpy_s(self):
        for name in numpy_calls.MAKERS:
            ours, theirs = (
                inspect.signature(f).parameters.values()
                for f in (getattr(vnp, name), numpy_s(name))
            )
            self.assertEqual(
                [(p.name, p.kind) for p in ours], [(p.name, p.kind) for p in theirs], name
            )
            for our, their in zip(ours, theirs, strict=True):
                if repr(their.default) != "<no value>":
                    self.assertEqual(our.default, their.default, (name, our.name))


@needs_numpy
class KnownAnswers(TestCase):
    """These hold beside any NumPy, and at sizes of numbers that the random calls lack."""

    def assertGives(self, got, values, dtype):
        np.testing.assert_array_equal(got, np.array(values, dtype))
        self.assertEqual((got.dtype, got.shape), (np.dtype(dtype), np.shape(values)))

    def test_promotion_is_numpy_2_s(self):
        self.assertGives(vnp.add(np.int32([2**24 + 1]), np.float32([0])), [2**24 + 1], "d")
        self.assertGives(vnp.add(np.uint8([200]), np.int64(100)), [300], "q")
        self.assertGives(vnp.maximum(np.float16([0]), 1e-9), [0], "e")
        self.assertGives(vnp.where([True], np.int64([100001]), np.float16(1)), [100001], "d")
        self.assertGives(vnp.exp(np.int8([0])), [1], "e")
        self.assertGives(vnp.floor([2**62 + 1]), [2**62 + 1], "q")
        self.assertGives(vnp.prod(np.uint32([2**32 - 1] * 2)), (2**32 - 1) ** 2, "Q")
        with self.assertRefused(OverflowError, "300 out of bounds for uint8"):
            vnp.add(np.uint8([1]), 300)

    def test_a_wider_out_widens_a_sum(self):
        halves = np.full(1000, 100, "e")
        self.assertGives(vnp.sum(halves, out=np.zeros(())), 1e5, "d")
        self.assertGives(vnp.cumsum(halves, out=np.zeros(1000))[-1], 1e5, "d")
        self.assertGives(vnp.mean(np.float32([2**24, 1]), out=np.zeros(())), 2**23 + 0.5, "d")

    def test_an_integer_dtype_truncates_each_step(self):
        self.assertGives(vnp.nansum([1.5, math.nan, 2.5], dtype="q"), 3, "q")
        self.assertGives(vnp.mean([1.5, 2.5, 2.5], dtype="q"), 1, "q")
        self.assertGives(vnp.var([1, 2, 8], dtype="q"), 10, "q")
        self.assertGives(vnp.mean([[1.5, 2.75]], 1, out=np.zeros(1, "q")), [2], "q")

    def test_a_median_is_the_mean_of_the_middle_two_rounded_once(self):
        self.assertGives(vnp.median(np.array([-1, 1 + 2**-52])), 2**-53, "d")
        self.assertGives(vnp.median(np.array([1e308, 1.5e308])), 1.25e308, "d")

    def test_a_quantile_beside_an_infinity_is_no_nan(self):
        a = np.array([1, 2, math.inf])
        self.assertGives(vnp.quantile(a, [0.5, 0.75, 1]), [2, math.inf, math.inf], "d")
        self.assertGives(vnp.quantile(a, 0.75), math.inf, "d")

    def test_options_that_are_refused(self):
        a = np.ones(2)
        for call, kind, fragment in (
            (lambda: vnp.quantile(a, 0.5, method="other"), ValueError, "not a valid method"),
            (lambda: vnp.quantile(a, 0.5, weights=a), ValueError, "supports weights"),
            (lambda: vnp.argmax(a, out=np.zeros(())), TypeError, "must be of integers"),
            (lambda: vnp.exp([1], casting="no"), TypeError, "with casting rule 'no'"),
            (lambda: vnp.nanmean(a, dtype=int), TypeError, "dtype must be inexact"),
        ):
            with self.subTest(fragment), self.assertRefused(kind, fragment):
                call()

    def test_whole_fractions_give_elements(self):
        self.assertGives(vnp.quantile([2**62 + 1, 5], [0, 1]), [5, 2**62 + 1], "q")

    def test_weights_along_the_axes(self):
        a = np.arange(12).reshape(2, 3, 2)
        found = vnp.quantile(a, [0, 1], (2, 0), method="inverted_cdf", weights=[[0, 1], [1, 0]])
        self.assertGives(found, [[1, 3, 5], [6, 8, 10]], "q")

    def test_the_rarer_options_of_ufuncs(self):
        a = np.ones((2, 3), "f")
        self.assertTrue(vnp.add(a, a, order="F").flags.f_contiguous)
        self.assertGives(vnp.add(a[0], 1, signature="dd->d"), [2] * 3, "d")
        self.assertGives(vnp.sqrt(4, out=(np.zeros(2),)), [2, 2], "d")
        self.assertIs(type(vnp.sqrt(4, out=...)), np.ndarray)
        self.assertGives(vnp.vecdot(a, a.T, axes=[(1,), (0,)]), [3, 3], "f")

    def test_matmul_wraps_in_the_dtype_of_its_operands(self):
        self.assertGives(vnp.matmul(np.uint64([2**63 + 1, 1]), np.uint64([1, 2])), 2**63 + 3, "Q")
        self.assertGives(vnp.matmul(np.int8([[100, 100]]), np.int8([1, 1])), [-56], "b")
        self.assertGives(vnp.matmul(np.ones(256, "?"), np.ones(256, "?")), True, "?")

    def test_the_out_of_matmul_may_have_more_matrices_but_no_larger_ones(self):
        self.assertGives(vnp.matmul([[2]], [[3]], np.zeros((2, 1, 1))), [[[6]], [[6]]], "d")
        self.assertGives(vnp.matmul([2], [3], np.zeros(2)), [6, 6], "d")
        with self.assertRefused(ValueError, "out has the shape (2, 2), but must have (1, 1)"):
            vnp.matmul([[2]], [[3]], np.zeros((2, 2)))
        for options in ({"axis": 0}, {"keepdims": True}):
            with self.assertRefused(TypeError, "neither axis nor keepdims"):
                vnp.matmul([2], [3], **options)

    def test_a_warning_names_the_caller_s_line(self):
        for a in ([math.nan], np.array([math.nan])):
            with self.assertWarnsRegex(RuntimeWarning, "Mean of empty slice") as caught:
                vnp.nanmean(a)
            self.assertEqual(caught.filename, __file__)

    def test_an_axis_error_is_numpy_s_and_ours(self):
        for function in (vnp.sum, vnp.softmax):
            with self.assertRaises(getattr(np, "exceptions", np).AxisError) as caught:
                function(np.ones(2), axis=1)
            restored = pickle.loads(pickle.dumps(caught.exception))
            self.assertIsInstance(restored, vf.AxisError)
            self.assertEqual(str(restored), str(caught.exception))

    def test_a_subclass_is_kept_unless_it_has_rules_of_its_own(self):
        class Tagged(np.ndarray):
            pass

        for function in (vnp.nanmean, vnp.sort, vnp.exp, vnp.flip):
            self.assertIs(type(function(np.ones(2).view(Tagged))), Tagged)
        with self.assertRefused(vf.ArgumentError, "a matrix has rules of its own"):
            vnp.sum(np.ones((2, 2)).view(np.matrix), 1)

    def test_nanmax_and_nanmin_leave_out_what_is_masked(self):
        for dtype in "?Bqfd":
            a = np.ma.array([[1, 0], [0, 1], [1, 0]], dtype, mask=[[0, 1], [0, 1], [1, 1]])
            for function in (vnp.nanmax, vnp.nanmin):
                found = function(a, 1, keepdims=True)
                self.assertEqual((found.tolist(), found.dtype), ([[1], [0], [None]], dtype))
                self.assertGives(function(a[0]), 1, dtype)
                self.assertIs(function(a[2]), np.ma.masked)
        a = np.ma.array([[math.nan, 2, 1], [math.nan, 2, 1]], mask=[[0, 0, 1], [0, 1, 1]])
        with self.assertWarnsRegex(RuntimeWarning, "All-NaN axis"):
            self.assertGives(vnp.nanmin(a, 1).filled(0), [2, math.nan], "d")
        self.assertEqual(outcome(vnp.nanmin, [a[1, 1:]], {})[1], set())
        for options in ({"initial": 0}, {"out": np.zeros(())}, {"where": False}):
            with self.assertRefused(vf.ArgumentError, "without a mask"):
                vnp.nanmin(a, **options)

    def test_errors_of_extremes_name_numpy_s_ufunc(self):
        with self.assertRefused(ValueError, "zero-size array to reduction operation maximum"):
            vnp.max([])
        with self.assertRefused(ValueError, "(2,), but the reduction operation fmin gives ()"):
            vnp.nanmin(np.ones(3), out=np.zeros(2))

    def test_a_view_of_unaligned_elements_shares_them(self):
        a = np.zeros(17, "B")[1:].view("d")
        vnp.flip(a)[0] = 7
        self.assertEqual(a.tolist(), [0, 7])

    def test_a_usual_call_runs_no_python(self):
        a, entered = np.array([[1.0, 2], [4, math.nan]]), []
        sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code))
        try:
            vnp.nanmean(a), vnp.nanstd(a, 0), vnp.nanmedian(a=a, axis=1, out=None), vnp.sort(a)
            vnp.add(a, 1, out=a), vnp.max(a, axis=(0, 1), keepdims=True), vnp.matmul(a[:1], a)
            vnp.push(a, axis=0)
        finally:
            sys.setprofile(None)
        self.assertEqual(entered, [])


if __name__ == "__main__":
    unittest.main()
