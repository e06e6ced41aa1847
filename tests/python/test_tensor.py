"""Tensors: making, asking, indexing, writing, files, back ends and closures."""

import array
import copy
import ctypes
import math
import operator
import pathlib
import pickle
import tempfile
import unittest

import viewfold as vf

from support import TestCase, counting


class Making(TestCase):
    def test_the_numbers_choose_the_dtype(self):
        for data, dtype in (
            (True, "bool"),
            ([True, 2], "int64"),
            ([2**64 - 1, 0], "uint64"),
            ([[1], [0.5]], "float64"),
            ([[], []], "float64"),
        ):
            self.assertHolds(vf.tensor(data), data, dtype)

    def test_each_dtype_comes_back_as_its_kind(self):
        integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
        floats = ["float16", "bfloat16", "float32", "float64"]
        for dtypes, kind in ((["bool"], bool), (integers, int), (floats, float)):
            for dtype in dtypes:
                x = vf.tensor([0, 1], dtype)
                self.assertHolds(x, [0, 1], dtype)
                self.assertEqual((type(x.tolist()[1]), type(x[1].item())), (kind, kind))

    def test_bad_lists_are_refused(self):
        endless = []
        endless.append(endless)
        for data, kind, fragment in (
            ([[1], [2, 3]], vf.ShapeError, "the lists at depth 1 differ in length"),
            ([1, [2]], vf.ShapeError, "differ in length"),
            (endless, vf.ShapeError, "nested more than 64 deep"),
            (["1"], vf.ArgumentError, "an element is '1', but must be a number"),
            ([-1, 2**63], vf.DTypeError, "tensor: an element is -1, which does not fit uint64"),
        ):
            with self.assertRefused(kind, fragment):
                vf.tensor(data)

    def test_tensors_buffers_and_ranges_are_copied(self):
        x = counting(1, 1, dtype="bfloat16")
        self.assertHolds(vf.tensor(x).fill_(5), [[5]], "bfloat16")
        self.assertHolds(x, [[0]])
        self.assertHolds(vf.tensor(array.array("h", [1, -2])), [1, -2], "int16")
        self.assertHolds(vf.tensor([range(2), counting(2)]), [[0, 1], [0, 1]], "int64")
        self.assertEqual(vf.tensor([vf.zeros((0, 3))] * 2).shape, (2, 0, 3))

    def test_a_buffer_of_too_many_axes_is_refused(self):
        kind = ctypes.c_int
        for _ in range(200):
            kind *= 1
        with self.assertRefused(vf.ShapeError, "tensor: data has 200 axes, but the limit is 64"):
            vf.tensor(kind())

    def test_zeros(self):
        self.assertHolds(vf.zeros((1, 2)), [[0, 0]], "float32")
        self.assertHolds(vf.zeros((), "bool"), False, "bool")

    def test_no_object_is_made_without_its_contents(self):
        for kind in (vf.Tensor, vf.Dim, vf.DimList, vf.Closure):
            self.assertRaises(TypeError, kind)
            self.assertRaises(TypeError, object.__new__, kind)
            self.assertRaises(TypeError, type, "Subclass", (kind,), {})


class Asking(TestCase):
    def test_geometry(self):
        x = counting(3, 4)[1:, ::-2]
        self.assertEqual((x.shape, x.ndim, x.stride(), x.storage_offset()), ((2, 2), 2, (4, -2), 7))

    def test_repr_shows_the_elements_whatever_its_length(self):
        self.assertEqual(repr(counting(2)), "int64[2]\n[0, 1]")
        text = repr(counting(30, 30) + 10**15)
        self.assertGreater(len(text), 4096)
        self.assertTrue(text.endswith("899]]"))

    def test_one_element_is_a_number(self):
        x = vf.tensor([[2.5]])
        self.assertEqual(
            (x.item(), float(x), int(x), bool(x), bool(x - x)), (2.5, 2.5, 2, True, False)
        )
        with self.assertRefused(vf.ShapeError, "has 2 elements, but must have one"):
            bool(counting(2))

    def test_only_a_0d_integer_is_an_index(self):
        x = vf.tensor([1, 5, 2], "uint8")
        self.assertHolds(x[: x.argmax()], [1])
        self.assertEqual(("abc"[x[2]], x.select(0, x[0]).item()), ("c", 5))
        for other in (x[:1], x.mean(), x.any(), x[vf.dims(1)]):
            self.assertRaises(TypeError, operator.index, other)
        self.assertEqual(bytes(x), b"\1\5\2")

    def test_format(self):
        x = counting(2)
        self.assertEqual((f"{x.mean():.2f}", f"{x[1]:03d}", f"{x}"), ("0.50", "001", str(x)))
        unknown = x.sum().to("meta")
        self.assertEqual((f"{x.sum()}", f"{unknown}"), ("1", str(unknown)))

    def test_rounding_and_plus(self):
        x = vf.tensor(-2.75)
        self.assertEqual((round(x), round(x, 1), math.trunc(x), (+x).item()), (-3, -2.8, -2, -2.75))
        self.assertEqual((math.floor(x), math.ceil(x)), (-3, -2))
        for to_whole in (math.floor, math.ceil):
            self.assertEqual(to_whole(vf.tensor(2**62 + 1)), 2**62 + 1)

    def test_in(self):
        x = counting(2, 2)
        self.assertEqual([value in x for value in (3, 4, 0.5, "3", x[1])], [1, 0, 0, 0, 1])

    def test_rows(self):
        x = counting(2, 2)
        self.assertEqual((len(x), [row.tolist() for row in x]), (2, [[0, 1], [2, 3]]))
        self.assertEqual([row.item() for row in reversed(x[0])], [1, 0])
        for use in (len, iter):
            with self.assertRefused(TypeError, "a 0-d tensor has no length"):
                use(x.sum())


class Indexing(TestCase):
    def test_slices_are_those_of_a_list(self):
        bounds = (None, 0, 2, -2, 9, -9, 10**30, -(10**30))
        steps = (None, 2, -1, -3, 10**30, -(10**30))
        x = counting(5)
        for key in (slice(a, b, step) for a in bounds for b in bounds for step in steps):
            self.assertEqual(x[key].tolist(), x.tolist()[key], key)

    def test_integers_new_axes_and_the_ellipsis(self):
        x = counting(2, 3, 4)
        self.assertHolds(x[1, -1, 0], 20)
        self.assertHolds(x[None, ..., 1, 2], [[6, 18]])
        self.assertEqual(x[()].shape, x.shape)

    def test_tensors_and_lists_gather(self):
        for x in (counting(3, 2), counting(3, 2).to("packed")):
            self.assertHolds(x[vf.tensor([2, 0]), 1], [5, 1])
            self.assertHolds(x[[2, -3]], [[4, 5], [0, 1]])
            self.assertHolds(x[range(2), 0], [0, 2])
            self.assertEqual(x[[]].shape, (0, 2))

    def test_assignment(self):
        for x in (counting(2, 3), counting(2, 3).to("packed")):
            x[0] = 7
            x[:, 1:] = x[1, :2]
            x[1, [0]] = -1
            x[0, 0] += 1
            self.assertHolds(x, [[8, 3, 4], [-1, 3, 4]])

    def test_assigned_numbers_must_fit(self):
        x = counting(2, dtype="int8")
        for key in (0, slice(None), [0], x == 0):
            for value in (float("nan"), 1e30, 128, [128.0]):
                with self.assertRefused(vf.DTypeError, "does not fit int8"):
                    x[key] = value
        with self.assertRefused(vf.DTypeError, "does not fit float16"):
            vf.zeros(1, "float16")[0] = 1e6
        self.assertHolds(x, [0, 1])
        x[:] = [[2.9, -3]]
        self.assertHolds(x, [2, -3])

    def test_bools_are_a_mask(self):
        x = counting(2, 3)
        self.assertHolds(x[:, [True, False, True]], [[0, 2], [3, 5]])
        x[x > 3] = -1
        x[x < 0] *= 7
        self.assertHolds(x, [[0, 1, 2], [3, -7, -7]])

    def test_bad_subscripts_are_refused(self):
        x = counting(3)
        for key, fragment in (
            (True, "an index is True, but must be an integer"),
            (0.0, "an index is 0.0"),
            ("a", "an index is 'a'"),
            (slice(0.5), "a part of a slice is 0.5, but must be an integer or None"),
        ):
            with self.assertRefused(vf.ArgumentError, fragment):
                x[key]
        with self.assertRefused(vf.ArgumentError, "cannot be deleted"):
            del x[0]


class Copies(TestCase):
    def test_a_needless_copy_is_the_tensor_itself(self):
        x = counting(2, 2)
        for same in (x.contiguous(), x.cast("int64"), x.to("host"), vf.from_dlpack(x)):
            self.assertIs(same, x)

    def test_copies_stand_alone(self):
        x = counting(2, 2).t()
        copies = (x.clone(), x.contiguous(), x.cast("float16"), x.to("packed"))
        self.assertIs(x.fill_(9), x)
        for made in copies:
            self.assertHolds(made, [[0, 2], [1, 3]])

    def test_copy_and_pickle_keep_all_but_the_memory(self):
        for duplicate in (copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))):
            for backend in ("host", "packed", "meta"):
                for dtype in ("bool", "uint64", "float16", "bfloat16"):
                    for x in (counting(2, 3).t().rename("N", None), counting(), vf.zeros((0, 2))):
                        x = x.cast(dtype).to(backend)
                        made, described = duplicate(x), repr(x)
                        x.fill_(1)
                        self.assertEqual((repr(made), made.backend), (described, backend))
        with self.assertRefused(vf.DimensionBindError, "make them positional"):
            pickle.dumps(counting(2)[vf.dims(1)])

    def test_a_deep_copy_keeps_dims_and_closures(self):
        i, rest, closure = vf.dims(1), vf.dimlists(1), vf.closure(counting(3)[1:])
        x, *others = copy.deepcopy([counting(2)[i], i, rest, closure])
        self.assertHolds(x.order(others[0]), [0, 1])
        self.assertIs(others[1], rest)
        self.assertHolds(others[2](counting(3)), [1, 2])

    def test_copy_broadcasts_and_converts(self):
        x = vf.zeros((2, 2), "int8")
        self.assertIs(x.copy_(vf.tensor([1.9, -2.9])), x)
        self.assertHolds(x, [[1, -2], [1, -2]], "int8")

    def test_back_ends(self):
        x = counting(2, 2).to("packed")
        self.assertEqual(
            (x.backend, x.t().backend, x.to("host").backend), ("packed", "packed", "host")
        )
        self.assertEqual(x.to("meta").sum(0).shape, (2,))
        with self.assertRefused(vf.Error, "cuda"):
            x.to("cuda")

    def test_files(self):
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "a b.npy")
            vf.save(counting(2, 2, dtype="uint16").t(), path)
            self.assertHolds(vf.load(bytes(path)), [[0, 2], [1, 3]], "uint16")
            with self.assertRefused(vf.ArgumentError, "without NUL"):
                vf.load(f"{path}\0")
            with self.assertRefused(vf.FileError, folder):
                vf.load(bytes(path) + b"\xff")


class Closures(TestCase):
    def test_a_recorded_view_replays_on_another_shape(self):
        base = counting(3, 2)
        vf.record_views(base)
        closure = vf.closure(base[2:].t())
        self.assertEqual(str(closure), "slice(dim=0, start=2, end=None, step=1).t()")
        self.assertHolds(closure(counting(4, 1)), [[2, 3]])
        self.assertHolds(closure.inverse(counting(4, 1), vf.tensor([[8, 9]])), [[0], [1], [8], [9]])

    def test_a_view_tells_its_base_and_its_steps(self):
        base = counting(3, 1, 2)
        vf.record_views(base)
        view = base[1:].permute(1, 0, -1).squeeze(0).reshape(4).split(3)[1]
        vf.base_of(view).fill_(7)
        self.assertHolds(base, [[[7, 7]]] * 3)
        self.assertEqual(
            [(step.name, step.arguments, step.piece) for step in vf.closure(view).steps],
            [
                ("slice", {"dim": 0, "start": 1, "end": None, "step": 1}, None),
                ("permute", {"dims": (1, 0, -1)}, None),
                ("squeeze", {"dim": 0}, None),
                ("reshape", {"shape": (4,)}, None),
                ("split", {"split_size": 3, "dim": 0}, 1),
            ],
        )
        self.assertEqual(vf.closure(counting(2)[1:]).steps, ())

    def test_the_adjoint_keeps_names_and_loops_over_dims(self):
        base = counting(3)
        vf.record_views(base)
        closure, i = vf.closure(base.unfold(0, 2, 1)), vf.dims(1)
        self.assertEqual(closure.adjoint(base.rename("T"), counting(2, 2)).names, ("T",))
        sums = closure.adjoint(counting(2, 3)[i], counting(2, 2, 2)[i])
        self.assertHolds(sums.order(i), [[0, 3, 3], [4, 11, 7]])

    def test_an_unrecorded_view_does_not_replay_on_another_shape(self):
        base = counting(3)
        vf.record_views(base)
        vf.record_views(base, False)
        with self.assertRefused(vf.Error, "record_views"):
            vf.closure(base[1:])(counting(4))


if __name__ == "__main__":
    unittest.main()
