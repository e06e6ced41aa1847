"""viewfold.numpy, and Tensors in the hands of NumPy."""

import base64
import gc
import importlib.util
import inspect
import os
import pickle
import subprocess
import sys
import types
import unittest
import weakref

import viewfold as vf

from support import TestCase, counting, needs_dlpack, needs_numpy, needs_probe, np

if np:
    import viewfold.numpy as vnp

DTYPES = "?bhilqBHILQefd"

# What release 1.1 made of [nanmean, max, select, softmax, max([1, 9]), sort([9, 1])].
PICKLE_OF_1_1 = """
gASVrAEAAAAAAABdlCiMDnZpZXdmb2xkLm51bXB5lIwHbmFubWVhbpSTlGgBjANtYXiUk5RoAYwGc2VsZWN0lJOUaAGM
B3NvZnRtYXiUk5SME3ZpZXdmb2xkLl9mdW5jdGlvbnOUjA9yZXN0b3JlX3Jlc3VsdHOUk5SMA21heJSMBnZhbHVlc5SM
B2luZGljZXOUhpSMFW51bXB5LmNvcmUubXVsdGlhcnJheZSMBnNjYWxhcpSTlIwFbnVtcHmUjAVkdHlwZZSTlIwCaTiU
iYiHlFKUKEsDjAE8lE5OTkr/////Sv////9LAHSUYkMICQAAAAAAAACUhpRSlGgTaBlDCAEAAAAAAAAAlIaUUpSGlIeU
UpRoDIwEc29ydJSMBnZhbHVlc5SMB2luZGljZXOUhpRoEYwMX3JlY29uc3RydWN0lJOUaBSMB25kYXJyYXmUk5RLAIWU
QwFilIeUUpQoSwFLAoWUaBmJQxABAAAAAAAAAAkAAAAAAAAAlHSUYmgqaCxLAIWUaC6HlFKUKEsBSwKFlGgZiUMQAQAA
AAAAAAAAAAAAAAAAAJR0lGKGlIeUUpRlLg==
"""


def unaligned(array):
    room = np.zeros(array.nbytes + 1, "uint8")[1:].view(array.dtype).reshape(array.shape)
    room[...] = array
    return room


def in_a_record(array):
    records = np.zeros(array.shape, [("value", array.dtype), ("pad", "uint8")])
    records["value"] = array
    return records["value"]


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def backwards(array):
    return array[::-1].copy()[::-1]


def read_only(array):
    return np.broadcast_to(array, array.shape)


def writable_forms(array):
    return [make(array) for make in (np.array, unaligned, in_a_record, swapped, backwards)]


class ArrayTestCase(TestCase):
    def assertSame(self, got, want):
        self.assertIs(type(got), type(want))
        self.assertEqual((got.dtype, got.tolist()), (want.dtype, want.tolist()))


@needs_numpy
class Functions(ArrayTestCase):
    def test_axis_and_keepdims(self):
        a = np.array([[1, np.nan, 3], [5, 6, 10]], "float32")
        for axis in (None, 0, -1, (0, 1), (), np.int8(1)):
            for keepdims in (False, True):
                options = {"axis": axis, "keepdims": keepdims}
                self.assertSame(vnp.nansum(a, **options), np.nansum(a, **options))
        self.assertSame(vnp.argmax(a[:, ::2], axis=(1,)), np.array([1, 1]))
        self.assertSame(vnp.roll(a[1], 1, axis=0), np.roll(a[1], 1))
        for function in (vnp.sum, vnp.logsumexp):
            with self.assertRefused(vf.ArgumentError, "axis is 0.5, but must be"):
                function(a, axis=0.5)
        self.assertEqual(
            str(inspect.signature(vnp.logsumexp)), "(self, axis=None, keepdims=False, *, out=None)"
        )

    def test_every_dtype_in_every_layout(self):
        for code in DTYPES:
            a = np.array([[0, 3, 1], [2, 0, 100]]).astype(code)
            for form in [*writable_forms(a), read_only(a), np.asfortranarray(a)]:
                with self.subTest(code=code, strides=form.strides, dtype=form.dtype):
                    self.assertSame(vnp.amax(form, 0), a.max(0))
                    self.assertEqual(vnp.amax(form).dtype, a.dtype)
                    self.assertEqual(vnp.amax(form), a.max())
                    self.assertSame(vnp.t(form), a.T)

    def test_anything_array_like(self):
        for data in ([[1, 2], [3, 4]], (1, 9), range(5), 10, np.int64(10), counting(5)):
            self.assertSame(vnp.sum(data), np.int64(10))
        self.assertSame(vnp.sum([], 0), np.float64(0))
        self.assertSame(vnp.index_select([5, 6, 7], 0, [2, 0]), np.array([7, 5]))
        self.assertEqual(vnp.reshape(range(6), np.array([2, 3])).shape, (2, 3))

    def test_formulas_and_their_gradients(self):
        a = np.array([[1, np.nan, 3], [5, 6, 10]])
        for name in ("nanmin", "nanmax", "nanargmin", "nanargmax"):
            self.assertSame(getattr(vnp, name)(a, axis=1), getattr(np, name)(a, axis=1))
        self.assertSame(vnp.nanvar(a, axis=1, ddof=1), np.array([2.0, 7.0]))
        self.assertSame(vnp.clamp(np.arange(3, dtype="u1"), max=1), np.array([0, 1, 1], "u1"))
        self.assertSame(vnp.layer_norm([[1, 3]], bias=[5, 5], eps=0), np.array([[4.0, 6.0]]))
        self.assertSame(vnp.sum_backward(a, [1, 2], axis=1), np.array([[1.0] * 3, [2.0] * 3]))
        self.assertSame(vnp.mul_backward([1.0, 2.0], [1, 1], 3).grad_other, np.float64(3))

    def test_scalars_do_not_share_their_value(self):
        self.assertEqual([vnp.sum([1.0]), vnp.sum([2.0])], [1, 2])

    def test_only_python_s_numbers_follow_the_array(self):
        a = np.ones(1, "float32")
        self.assertEqual(vnp.add(a, 0.5).dtype, "float32")
        self.assertEqual(vnp.add(a, np.float64(0.5)).dtype, "float64")
        self.assertSame(vnp.add(1, 2), np.int64(3))

    def test_dtypes_are_spelt_in_any_way(self):
        for dtype in (np.float32, "f4", np.dtype("float32")):
            self.assertSame(vnp.sum([1, 2], dtype=dtype), np.float32(3))

    def test_several_results(self):
        result = vnp.kthvalue([[1, 9], [7, 3]], 2, axis=1)
        self.assertSame(result.values, np.array([9, 7]))
        self.assertSame(vnp.kthvalue([1, 9], 2).indices, np.int64(1))
        self.assertSame(vnp.chunk([1, 2, 3], 2)[1], np.array([3]))

    def test_out_and_in_place_reach_any_layout(self):
        for out in writable_forms(np.zeros(2)):
            self.assertIs(vnp.sum([[1, 2], [3, 4]], axis=0, out=out), out)
            self.assertEqual(out.tolist(), [4, 6])
            self.assertIs(vnp.cumsum_(out, 0), out)
            self.assertEqual(out.tolist(), [4, 10])

    def test_a_view_shares_the_array_and_keeps_it_alive(self):
        a = np.arange(4)
        alive, view = weakref.ref(a), vnp.slice(a, 0, None, None, -2)
        view[0] = 9
        self.assertEqual(a[3], 9)
        del a
        gc.collect()
        self.assertEqual((alive() is not None, view.tolist()), (True, [9, 1]))
        del view
        self.assertIsNone(alive())
        self.assertFalse(vnp.t(read_only(np.ones(2))).flags.writeable)

    def test_refusals(self):
        a = np.ones(2)
        for call, kind, fragment in (
            (lambda: vnp.neg([1j]), vf.DTypeError, "self has elements of the format 'Zd'"),
            (lambda: vnp.neg(None), vf.DTypeError, "the format 'O'"),
            (lambda: vnp.neg(["a"]), vf.DTypeError, "must hold bools, integers or real floats"),
            (lambda: vnp.neg(np.zeros(1, "M8[s]")), vf.ArgumentError, "must be an array of bools"),
            (lambda: vnp.neg(np.ma.array(a, mask=[0, 1])), vf.ArgumentError, "without a mask"),
            (lambda: vnp.sum(a * 1j), vf.DTypeError, "the dtype is complex128, but must be bool"),
            (lambda: vnp.sum(a, dtype=object), vf.DTypeError, "the dtype is object"),
            (lambda: vnp.sum(np.ma.array(a, mask=[0, 1])), vf.ArgumentError, "without a mask"),
            (lambda: vnp.abs(a, out=range(2)), vf.ArgumentError, "must be a NumPy array"),
            (lambda: vnp.abs(a, out=read_only(a)), vf.ReadOnlyError, "out is read-only"),
            (lambda: vnp.sum(a, out=a), vf.ShapeError, "out has the shape (2,), but must have ()"),
            (lambda: vnp.sum(a, 0, axis=0), TypeError, "multiple values for argument 'axis'"),
            (lambda: vnp.add(a, x2=a), TypeError, "positional-only"),
            (lambda: vnp.neg(a, out=range(2)), vf.ArgumentError, "must be a NumPy array"),
            (lambda: vnp.neg(a, out=read_only(a)), vf.ReadOnlyError, "out is read-only"),
            (lambda: vnp.neg(a, out=read_only(swapped(a))), vf.ReadOnlyError, "out is read-only"),
            (lambda: vnp.logsumexp(a, dim=0), vf.ArgumentError, "only self, axis, keepdims"),
        ):
            with self.subTest(fragment), self.assertRefused(kind, fragment):
                call()

    def test_no_reference_is_gained_or_lost(self):
        arrays = writable_forms(np.ones(2))
        before = [sys.getrefcount(a) for a in arrays]
        for i in range(len(arrays)):
            vnp.t(arrays[i]), vnp.sum(arrays[i]), vnp.neg(arrays[i], out=arrays[i])
            self.assertRaises(vf.AxisError, vnp.unsqueeze, arrays[i], 9)
            self.assertRaises(vf.AxisError, vnp.sum, arrays[i], axis=9)
            vnp.nanargmax(arrays[i]), vnp.abs(arrays[i], out=arrays[i])
        self.assertEqual([sys.getrefcount(a) for a in arrays], before)

    def test_functions_and_results_pickle(self):
        self.assertIs(pickle.loads(pickle.dumps(vnp.nanmean)), vnp.nanmean)
        self.assertEqual(pickle.loads(pickle.dumps(vnp.aminmax([3, 1]))).min, 1)

    def test_pickles_of_release_1_1_load(self):
        *functions, largest, ordered = pickle.loads(base64.b64decode(PICKLE_OF_1_1))
        self.assertEqual(functions, [vnp.nanmean, vnp.max, vnp.select, vnp.softmax])
        self.assertEqual((largest.values, largest.indices), (9, 1))
        self.assertEqual((ordered.values.tolist(), ordered.indices.tolist()), ([1, 9], [1, 0]))


@needs_numpy
@needs_probe
class Libraries(ArrayTestCase):
    def test_a_function_is_unpickled_in_another_process_and_folder(self):
        ends = vnp.load_library("./" + os.path.relpath(os.environ["PROBE_LIBRARY"])).ends
        program = "import pickle, sys; print(pickle.load(sys.stdin.buffer)([4, 5], axis=0).last)"
        output = subprocess.check_output(
            [sys.executable, "-B", "-c", program], input=pickle.dumps(ends), cwd="/"
        )
        self.assertEqual(output, b"5.0\n")

    def test_a_package_s_functions_pickle_by_its_name(self):
        package = sys.modules["their_package"] = types.ModuleType("their_package")
        self.addCleanup(sys.modules.pop, "their_package")
        self.assertIs(vnp.load_library(os.environ["PROBE_LIBRARY"], package), package)
        self.assertNotIn(b"probe", pickle.dumps(package.ends))
        self.assertIs(pickle.loads(pickle.dumps(package.ends)), package.ends)


@unittest.skipUnless(
    all(map(importlib.util.find_spec, ("xarray", "dask"))), "needs xarray and dask"
)
class OtherLibraries(ArrayTestCase):
    def setUp(self):
        import xarray

        self.data = xarray.DataArray([[1, np.nan, 3], [5, 6, 10]], dims=("row", "column"))

    def test_reduce(self):
        for dim in ("row", ("row", "column"), None):
            self.assertTrue(self.data.reduce(vnp.nanmean, dim).equals(self.data.mean(dim)))

    def test_apply_ufunc_in_other_processes(self):
        import xarray

        lazy = xarray.apply_ufunc(
            vnp.nanmean,
            self.data.chunk(row=1),
            input_core_dims=[["column"]],
            kwargs={"axis": -1},
            dask="parallelized",
        )
        self.assertSame(lazy.compute(scheduler="processes").values, np.array([2.0, 7.0]))


@needs_numpy
class Tensors(ArrayTestCase):
    def test_tensor_copies_any_array(self):
        for code in DTYPES:
            a = np.array([[0, 3], [2, 1]]).astype(code)
            for form in [*writable_forms(a), read_only(a)]:
                self.assertHolds(vf.tensor(form).fill_(0) + vf.tensor(form), a.tolist(), a.dtype)
                self.assertEqual(form.tolist(), a.tolist())
        self.assertHolds(vf.tensor(np.array([[5.5]]), "int8"), [[5]], "int8")
        self.assertHolds(vf.tensor([np.ones(1), counting(1), range(1)]), [[1], [0], [0]])
        self.assertEqual(vf.tensor(np.zeros((0, 3))).shape, (0, 3))

    def test_tensor_asks_for_an_array(self):
        class Series:
            def __array__(self):
                return np.arange(2)

        self.assertHolds(vf.tensor(Series()), [0, 1])

    def test_an_assignment_operator_writes_into_the_array(self):
        a = same = np.ones(2)
        a += counting(2)
        a *= counting(2) + 2
        a //= counting(2) + 1
        self.assertIs(a, same)
        self.assertEqual(a.tolist(), [2, 3])

    @needs_dlpack
    def test_any_other_operator_gives_a_tensor(self):
        a, x, i = np.array([2.0, 2.0]), counting(2) + 1, vf.dims(sizes=[2])
        for result, values in (
            (a - x, [1, 0]),
            (a / x, [2, 1]),
            (a**x, [2, 4]),
            (a > x, [True, False]),
            (a <= x, [False, True]),
            (a != x, [True, False]),
            ((a * i).order(i), [[0, 0], [2, 2]]),
            ((np.int64(0) < i).order(i), [False, True]),
        ):
            self.assertHolds(result, values)

    def test_logic_with_an_array_is_numpy_s(self):
        a, x = np.array([1, 3]), counting(2) + 1
        self.assertSame(x & a, np.array([1, 2]))
        self.assertSame((a > 1) | (x > 1), np.array([False, True]))

    def test_numpy_s_functions_keep_numpy_s_rules(self):
        x = counting(2, 3)
        a = np.asarray(x)
        for function in (np.sum, np.mean, np.var, np.max, np.median, np.cumsum, np.argsort):
            self.assertSame(function(x), function(a))
            self.assertSame(function(x, axis=0), function(a, axis=0))
        self.assertSame(np.exp(x), np.exp(a))
        self.assertSame(np.add.reduce(x), a.sum(0))
        self.assertSame(np.concatenate([x, a]), np.concatenate([a, a]))
        self.assertEqual(np.shape(x.to("meta")), (2, 3))
        with self.assertRefused(BufferError, "not on the host"):
            np.sum(x.to("packed"))
        np.negative(a, out=x)
        self.assertHolds(x[1], [-3, -4, -5])

    def test_an_array_that_is_only_read_may_have_any_layout(self):
        a = np.array([2, 0])
        for form in [*writable_forms(a), read_only(a)]:
            self.assertHolds(counting(2) + form, [2, 1])
            self.assertHolds(counting(3)[form], [2, 0])
            self.assertHolds(vf.cat([form, counting(1)]), [2, 0, 0])
            self.assertEqual(vf.zeros(form).shape, (2, 0))
        self.assertHolds(counting(3)[np.arange(3) != 1], [0, 2])
        self.assertRaises((BufferError, TypeError), vf.t, swapped(a))

    def test_numpy_s_dtypes_are_understood(self):
        for dtype in (np.float16, np.dtype("f2")):
            self.assertEqual(counting(1).cast(dtype).dtype, "float16")
        for dtype in (np.complex64, np.dtype(">f2"), np.float16(1), np.ones(1)):
            with self.assertRefused(vf.ArgumentError, "must be the name of a dtype"):
                counting(1).cast(dtype)


if __name__ == "__main__":
    unittest.main()
