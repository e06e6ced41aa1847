"""Python's spelling of names and first-class dims. Their rules are tested in C."""

import types
import unittest

import viewfold as vf

from support import TestCase, counting


class Names(TestCase):
    def setUp(self):
        self.x = vf.zeros({"N": 2, "C": 3, "H": 4})

    def test_renaming(self):
        self.assertEqual(self.x.rename(..., "W").names, ("N", "C", "W"))
        self.assertEqual(self.x.rename(None, "...").names, (None, "C", "H"))
        self.assertEqual(self.x.rename(N="C", C="N", H=None).names, ("C", "N", None))
        self.assertEqual(self.x.rename(None).names, (None,) * 3)
        self.assertEqual((self.x.names, self.x.shape), (("N", "C", "H"), (2, 3, 4)))

    def test_renaming_in_place(self):
        self.assertIs(self.x.rename_("self", ...).rename_(self="B"), self.x)
        self.assertEqual(self.x.names, ("B", "C", "H"))

    def test_refining_and_aligning(self):
        x = counting(2, 3).refine_names(..., "C")
        self.assertEqual(x.names, (None, "C"))
        self.assertEqual(x.align_to("C", "new", ...).shape, (3, 1, 2))

    def test_a_name_is_an_axis(self):
        self.assertEqual(self.x.sum(("H", 0)).names, ("C",))
        self.assertEqual(self.x.transpose("N", -1).names, ("H", "C", "N"))

    def test_refusals(self):
        with self.assertRefused(
            vf.DimensionNameError, "not both; the tensor's names are ('N', 'C', 'H')"
        ):
            self.x.rename("A", N="B")
        with self.assertRefused(vf.ArgumentError, "a name is 1, but must be a string, None or ..."):
            self.x.rename(1, ...)
        with self.assertRefused(vf.ArgumentError, "without NUL"):
            self.x.sum("N\0")
        self.assertRaises(vf.Error, vf.zeros, {})


class Making(TestCase):
    def test_dims_take_their_count_and_names_from_the_assignment(self):
        for _ in range(100):  # so that the interpreter specialises the call
            batch, row, captured = vf.dims()
            alone = vf.dims(1)
            sized, other = vf.dims(sizes=[2, None])
            self.assertEqual(repr((batch, row, (lambda: captured)())), "(batch, row, captured)")
            self.assertEqual(repr((alone, sized, other)), "(alone, sized, other)")

    def test_names_at_the_top_of_a_long_module(self):
        scope = {"vf": vf}
        exec("".join(f"v{n} = 0\n" for n in range(300)) + "first, second = vf.dims()", scope)
        self.assertEqual(repr((scope["first"], scope["second"])), "(first, second)")

    def test_other_targets_get_numbered_dims(self):
        holder = types.SimpleNamespace()
        named, holder.dim = vf.dims()
        pair = vf.dims(2)
        self.assertRegex(repr((named, holder.dim, pair)), r"^\(named, d\d+, \(d\d+, d\d+\)\)$")

    def test_a_size_is_set_once(self):
        i, j = vf.dims(sizes=[2, None])
        self.assertEqual((i.size, i.is_bound, j.is_bound), (2, True, False))
        with self.assertRefused(vf.DimensionBindError, "the dim j has no size yet"):
            j.size
        j.size = 3
        with self.assertRefused(vf.DimensionBindError, "dim j has size 3"):
            j.size = 4

    def test_refusals(self):
        for call, fragment in (
            (lambda: vf.dims(), "give n or sizes"),
            (lambda: vf.dims(-1), "n is -1, but must be at least 0"),
            (lambda: vf.dims(2**40), "must be at most 65536"),
            (lambda: vf.dims(2, [1]), "n is 2, but there are 1 sizes"),
            (lambda: vf.dims(sizes=[-1]), "a size is -1"),
            (lambda: delattr(vf.dims(1), "size"), "size is None"),
        ):
            with self.assertRefused(vf.ArgumentError, fragment):
                call()


class Dims(TestCase):
    def test_a_dim_stays_the_same_object(self):
        i = vf.dims(1)
        x = counting(2, 3)[i]
        self.assertIs(x.dims[0], i)
        del i
        self.assertIs(x.dims[0], x.t().dims[0])
        self.assertEqual((repr(x.dims), x.shape), ("(i,)", (3,)))
        self.assertHolds(x.sum().order(*x.dims), [3, 12])

    def test_a_dim_is_a_value(self):
        i, j = vf.dims(sizes=[2, 3])
        self.assertHolds((i < j).order(i, j), [[0, 1, 1], [0, 0, 1]], "bool")
        self.assertHolds((10 * i - j).order(j, i), [[0, 10], [-1, 9], [-2, 8]], "int64")
        self.assertHolds((counting(2).to("packed")[i] + j).sum(j).order(i), [3, 6])
        self.assertHolds(counting(4)[i + j].order(i, j), [[0, 1, 2], [1, 2, 3]])

    def test_a_dim_has_the_methods_of_its_indices(self):
        i, j = vf.dims(sizes=[2, 1])
        self.assertHolds(i.expand(j).order(j, i), [[0, 1]])
        self.assertEqual(
            (i.dtype, hasattr(i, "absent"), hasattr(i, "__array__")), ("int64", False, False)
        )

    def test_a_list_of_dims_is_a_group_except_as_the_whole_index(self):
        i, j = vf.dims(sizes=[2, None])
        self.assertHolds(counting(4)[[i, j],].order([j, i]), [0, 2, 1, 3])
        self.assertHolds(counting(2, 2)[[i, j]].order(j, i), [[0, 2], [1, 3]])
        with self.assertRefused(vf.ArgumentError, "item 1 of a group is not a Dim"):
            counting(4)[(i, 0),]

    def test_index(self):
        i, j, flat = vf.dims()
        x = counting(2, 3)[i, j]
        self.assertHolds(x.index(j, 2).order(i), [2, 5])
        self.assertHolds(x.index([j, i], [0, 1]), 3)
        self.assertHolds(x.index([j, i], flat).order(flat), [0, 3, 1, 4, 2, 5])

    def test_expand_and_split_also_take_dims(self):
        i, j, rest = vf.dims(sizes=[1, 2, None])
        self.assertHolds(counting(1).expand(i, j).order(i, j), [[[0], [0]]])
        first, second = counting(2, 4).split([i, rest], dim=1)
        self.assertHolds(first.order(i), [[0, 4]])
        self.assertEqual(second.order(rest).shape, (3, 2))

    def test_stack_and_cat(self):
        which, joined = vf.dims()
        parts = [counting(2), counting(2) + 5]
        self.assertHolds(vf.stack(parts, which).order(which), [[0, 1], [5, 6]])
        self.assertHolds(vf.stack(parts, which, dim=1).order(which), [[0, 1], [5, 6]])
        self.assertHolds(vf.cat(parts, 0, joined).order(joined), [0, 1, 5, 6])
        with self.assertRefused(vf.ArgumentError, "new_dim is 0, but must be a Dim"):
            vf.stack(parts, 0, 1)

    def test_stack_and_cat_by_position_and_name(self):
        parts = [counting(1, 2), counting(1, 2) + 5]
        self.assertHolds(vf.cat(parts), [[0, 1], [5, 6]])
        self.assertHolds(vf.cat(parts, dim=-1), [[0, 1, 5, 6]])
        self.assertHolds(vf.stack(parts), [[[0, 1]], [[5, 6]]])
        self.assertHolds(vf.stack(parts, 2), [[[0, 5], [1, 6]]])
        self.assertHolds(vf.stack(parts, dim=1), [[[0, 1], [5, 6]]])
        named = [part.rename("N", "C") for part in parts]
        self.assertHolds(vf.cat(named, "C"), [[0, 1, 5, 6]])
        self.assertEqual(vf.stack(named, "K").names, ("K", "N", "C"))

    def test_dims_do_not_leave_unnoticed(self):
        x = counting(2)[vf.dims(1)]
        for leave in (x.tolist, x.item, lambda: memoryview(x)):
            with self.assertRefused(vf.Error, "order"):
                leave()


class Lists(TestCase):
    def test_a_list_takes_the_spare_axes(self):
        rest = vf.dimlists()
        self.assertEqual((repr(rest), rest.is_bound), ("*rest", False))
        with self.assertRefused(vf.DimensionBindError, "the dim list rest has no length yet"):
            len(rest)
        x = counting(2, 3, 2)[rest, 0]
        self.assertEqual(([dim.size for dim in rest], len(rest)), ([2, 3], 2))
        self.assertIs(rest[-1], x.dims[1])
        self.assertHolds(x.sum(rest), 30)
        self.assertHolds(x.order(rest[::-1]), [0, 6, 2, 8, 4, 10])

    def test_lengths_and_sizes(self):
        counted, sized, later = vf.dimlists(sizes=[2, [3, None], None])
        later.bind_len(1)
        later.bind([5])
        self.assertEqual(
            (len(counted), sized[0].size, sized[1].is_bound, later[0].size), (2, 3, False, 5)
        )
        self.assertRaises(vf.DimensionBindError, later.bind_len, 2)


class Gradients(TestCase):
    def test_subscripts(self):
        i = vf.dims(1)
        x, grad = vf.zeros((2, 2)), vf.tensor([1.0, 2])
        self.assertEqual(vf.index_backward(x, grad[i], (i, i)).tolist(), [[1, 0], [0, 2]])
        self.assertEqual(vf.index_backward(x, grad, ([1, 1], -1)).tolist(), [[0, 0], [0, 3]])

    def test_joins(self):
        n, m = vf.dims(2)
        parts, grad = [vf.zeros(1), vf.zeros(1)], vf.tensor([[1.0, 2]])
        for gradients in (
            vf.cat_backward(parts, grad[0]),
            vf.cat_backward(parts, grad[0, n], new_dim=n),
            vf.stack_backward(parts, grad, dim=1),
            vf.stack_backward(parts, grad[:, m], m),
        ):
            self.assertEqual([gradient.tolist() for gradient in gradients], [[1], [2]])

    def test_copies(self):
        x = vf.zeros({"N": 2}, "float16").to("packed")
        gradient = vf.copy_backward(x, vf.tensor([1.0, 2]))
        self.assertEqual((gradient.names, gradient.dtype), (("N",), "float16"))
        self.assertEqual((gradient + x).tolist(), [1, 2])


if __name__ == "__main__":
    unittest.main()
