"""Calling ops: arguments, results, errors and help."""

import inspect
import itertools
import operator
import pickle
import pydoc
import subprocess
import sys
import unittest
import weakref

import viewfold as vf

from support import TestCase, counting


class Arguments(TestCase):
    def test_every_spelling_of_a_call_agrees(self):
        x = counting(2, 3)
        bound = x.sum
        for result in (
            vf.sum(x, 1, True),
            vf.sum(x, keepdim=True, dim=[-1]),
            vf.sum(self=x, dim=(1,), keepdim=1, dtype=None, out=None),
            x.sum(1, keepdim=True),
            bound(1, True),
            vf.Tensor.sum(x, 1, True),
            vars(vf.Tensor)["sum"].__call__(x, 1, keepdim=True),
        ):
            self.assertHolds(result, [[3], [12]], "int64")

    def test_none_is_all_axes_and_an_empty_list_is_none(self):
        self.assertHolds(counting(2, 2).sum(None), 6)
        self.assertHolds(counting(2, 2).argmax(None), 3)
        self.assertHolds(counting(2, 2).sum(()), [[0, 1], [2, 3]])

    def test_an_only_list_may_be_spread(self):
        x = counting(6)
        self.assertEqual(x.view(2, 3).shape, (2, 3))
        self.assertEqual(x.view(6).shape, (6,))
        self.assertEqual(x.view([3, -1]).permute(1, 0).shape, (2, 3))

    def test_a_range_or_a_tensor_is_a_list(self):
        self.assertEqual(counting(6).view(vf.tensor([3, 2])).permute(range(2)).shape, (3, 2))
        self.assertHolds(counting(2, 2).sum(counting(2)), 6)
        with self.assertRefused(vf.ArgumentError, "must be a list of integers"):
            vf.zeros(counting(1, 2))

    def test_the_arguments_choose_the_overload(self):
        x = counting(1, 2, 1)
        self.assertEqual(x.squeeze().shape, (2,))
        self.assertEqual(x.squeeze(0).shape, (2, 1))
        self.assertEqual(x.squeeze(dim=-1).shape, (1, 2))
        with self.assertRefused(vf.ArgumentError, "squeeze: dim is 0.5, but must be"):
            x.squeeze(0.5)

    def test_anything_with_an_index_is_an_integer(self):
        class One:
            def __index__(self):
                return 1

        self.assertHolds(counting(2, 2).sum(One()), [1, 5])

    def test_mistakes_are_named(self):
        x = counting(2, 3)
        for call, fragment in (
            (lambda: vf.sum(), "sum: self is required, but none was given"),
            (lambda: x.cumsum(), "cumsum: dim is required"),
            (lambda: x.sum(axis=0), "no parameter 'axis', only self, dim, keepdim, dtype, out"),
            (lambda: x.sum(**{"dim\0": 0}), r"no parameter 'dim\x00'"),
            (lambda: x.sum(0, dim=0), "sum: dim was given twice"),
            (
                lambda: x.amax(0, True, x),
                "4 positional arguments were given, but it takes at most 3",
            ),
            (lambda: x.sum(True), "dim is True, but must be an integer, a name or a Dim"),
            (lambda: x.sum(0, 2), "keepdim is 2, but must be True or False"),
            (lambda: x.sum(2**63), "dim is 9223372036854775808, but must be an integer in"),
            (lambda: x.sum(10**5000), "an integer of more than 60 digits"),
            (lambda: x.sum(dtype=float), "dtype is of type type, but must be the name of a dtype"),
            (lambda: vf.sum([1, 2]), "self is of type list, but must be a Tensor"),
            (lambda: x.t(out=x), "no parameter 'out'"),
            (lambda: x.cumsum_(0, out=x), "no parameter 'out'"),
            (lambda: x.max(0, out=x), "max: out holds 1 tensors, but must hold 2"),
            (lambda: x.cast(), "cast: dtype is required"),
            (lambda: x.cast("int8", 1), "cast: 2 positional arguments"),
        ):
            with self.subTest(fragment), self.assertRefused(vf.ArgumentError, fragment):
                call()


class Results(TestCase):
    def test_several_results_are_a_named_tuple(self):
        result = vf.tensor([[1, 9], [7, 3]]).max(1)
        values, indices = result
        self.assertIs(result.values, values)
        self.assertIs(result.indices, indices)
        self.assertHolds(values, [9, 7])
        self.assertHolds(indices, [1, 0])

    def test_functions_and_results_pickle(self):
        self.assertIs(pickle.loads(pickle.dumps(vf.cumsum_)), vf.cumsum_)
        self.assertHolds(pickle.loads(pickle.dumps(counting(3).max(0))).indices, 2)

    def test_a_function_does_not_bind_and_can_be_weakly_held(self):
        holder = type("Holder", (), {"total": weakref.ref(vf.sum)()})()
        self.assertHolds(holder.total(counting(3)), 3)

    def test_a_list_is_a_tuple(self):
        pieces = counting(5).split(2)
        self.assertIs(type(pieces), tuple)
        self.assertEqual([piece.tolist() for piece in pieces], [[0, 1], [2, 3], [4]])

    def test_out_is_written_and_returned(self):
        values, indices = vf.zeros(2), vf.zeros(2, "int64")
        self.assertIs(counting(2, 3).sum(1, out=values), values)
        self.assertHolds(values, [3, 12])
        result = counting(2, 3).max(1, out=(values, indices))
        self.assertIs(result.values, values)
        self.assertHolds(indices, [2, 2])

    def test_an_in_place_op_returns_self(self):
        x = counting(4)
        self.assertIs(x.cumsum_(0), x)
        self.assertHolds(x, [0, 1, 3, 6])


class Operators(TestCase):
    def test_arithmetic(self):
        x = vf.tensor([1.0, -2.0], "float32")
        self.assertHolds(x + x, [2, -4], "float32")
        self.assertHolds(1 - x, [0, 3], "float32")
        self.assertHolds(x * 0.5, [0.5, -1], "float32")
        self.assertHolds(4 / x, [4, -2], "float32")
        self.assertHolds(x**2, [1, 4], "float32")
        self.assertHolds(-x, [-1, 2])
        self.assertHolds(abs(x), [1, 2])

    def test_comparisons(self):
        x = counting(3)
        results = [r.tolist() for r in (x < 1, x <= 1, x == 1, x != 1, 1 < x, x >= 1)]
        self.assertEqual(
            results, [[1, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, 1], [0, 0, 1], [0, 1, 1]]
        )

    def test_logic(self):
        for backend in ("host", "packed"):
            x = counting(4).to(backend)
            a, b = x > 1, (x == 1) | (x == 3)
            self.assertHolds(a & b, [0, 0, 0, 1], "bool")
            self.assertHolds(a | b, [0, 1, 1, 1], "bool")
            self.assertHolds(a ^ b, [0, 1, 1, 0], "bool")
            self.assertHolds(True & ~a | False, [1, 1, 0, 0], "bool")
            view = a[1:]
            view &= b[1:]
            view |= x[1:] == 1
            view ^= True
            self.assertHolds(a, [0, 0, 1, 0], "bool")

    def test_logic_refuses_numbers(self):
        x = counting(2)
        for call in (lambda: ~x, lambda: x & x, lambda: (x > 0) | 1, lambda: True ^ x):
            with self.assertRefused(vf.DTypeError, "takes only bools"):
                call()

    def test_a_number_follows_the_tensor(self):
        x = counting(2, dtype="uint8")
        self.assertHolds(x + 3, [3, 4], "uint8")
        self.assertHolds(x + 0.5, [0.5, 1.5], "float64")
        self.assertHolds(vf.where(x > 0, x, 9), [9, 1], "uint8")
        self.assertHolds(vf.where(x > 0, 1, 0.5), [0.5, 1], "float64")
        self.assertHolds(vf.zeros(1, "float64") + 2**70, [2.0**70])
        with self.assertRefused(vf.DTypeError, "add: other is 300, which does not fit uint8"):
            x + 300

    def test_a_number_that_does_not_fit_divides_and_compares_by_its_value(self):
        numbers = (-(2**70), -(2**63) - 1, -129, -1, 256, 2**31, 2**64, 2**70)
        for dtype, values in (
            ("int8", [-128, 1, 127]),
            ("uint8", [1, 255]),
            ("int64", [-(2**63), 2**63 - 1]),
            ("uint64", [1, 2**64 - 1]),
        ):
            for backend, number in itertools.product(("host", "packed"), numbers):
                x = vf.tensor(values, dtype).to(backend)
                for apply in (operator.truediv, operator.lt, operator.le, operator.eq):
                    with self.subTest(dtype=dtype, number=number, apply=apply):
                        self.assertHolds(apply(x, number), [apply(v, number) for v in values])
                        self.assertHolds(apply(number, x), [apply(number, v) for v in values])
        self.assertHolds(vf.tensor([1.0, float("inf")], "float32") < 1e300, [True, False])

    def test_it_is_refused_where_it_would_widen_the_result(self):
        for apply in (vf.add, vf.sub, vf.mul, vf.pow, vf.maximum):
            for dtype, number in (("uint8", 256), ("uint64", -1), ("float32", 1e300)):
                with self.assertRefused(vf.DTypeError, f"does not fit {dtype}"):
                    apply(counting(1, dtype=dtype), number)
            with self.assertRefused(vf.ArgumentError, "must be in [-2**63, 2**64)"):
                apply(2**64, counting(1))

    def test_assignments_write_through_a_view(self):
        x = counting(4, dtype="float32")
        view = same = x[1:3]
        view += 1
        view *= 6
        view -= 4
        view /= 2
        view **= 2
        self.assertIs(view, same)
        self.assertHolds(x, [0, 16, 49, 3])

    def test_other_types_get_their_turn(self):
        class Other:
            def __radd__(self, tensor):
                return "mine"

        x = counting(2)
        self.assertEqual(x + Other(), "mine")
        self.assertIs(x == "text", False)
        self.assertEqual({x: 1}[x], 1)
        with self.assertRaises(TypeError):
            pow(x, 2, 3)


class Errors(TestCase):
    def test_each_class_is_also_a_built_in_one(self):
        x = counting(2, 3)
        i, j = vf.dims(2)
        for call, ours, natural in (
            (lambda: x.sum(2), vf.AxisError, IndexError),
            (lambda: x[2], vf.OutOfRangeError, IndexError),
            (lambda: x.view(4), vf.ShapeError, ValueError),
            (lambda: x.mean(0, out=counting(3)), vf.DTypeError, TypeError),
            (lambda: x.sum("rows"), vf.DimensionNameError, ValueError),
            (lambda: x[i, i], vf.DimensionBindError, ValueError),
            (lambda: x[i].sum(j), vf.DimensionMismatchError, ValueError),
            (lambda: counting(1).expand(2).cumsum_(0), vf.OverlapError, ValueError),
            (lambda: x.chunk(0), vf.ArgumentError, ValueError),
            (lambda: x.to("sparse").sum(), vf.UnsupportedError, NotImplementedError),
            (lambda: vf.zeros(2**62), vf.OutOfMemoryError, MemoryError),
            (lambda: vf.load(__file__ + ".absent"), vf.FileError, FileNotFoundError),
            (lambda: vf.save(x, "absent/x.npy"), vf.FileError, FileNotFoundError),
            (lambda: vf.load_library("./absent.so"), vf.FileError, FileNotFoundError),
            (lambda: vf.load(__file__), vf.FormatError, ValueError),
        ):
            with self.subTest(ours.__name__):
                with self.assertRaises(ours) as caught:
                    call()
                self.assertIsInstance(caught.exception, natural)
                self.assertIsInstance(caught.exception, vf.Error)

    def test_a_folder_is_not_a_missing_file(self):
        for load in (vf.load, vf.load_library):
            with self.assertRaises(vf.FileError) as caught:
                load("/")
            self.assertNotIsInstance(caught.exception, FileNotFoundError)

    def test_an_error_crosses_processes(self):
        copy = pickle.loads(pickle.dumps(vf.AxisError("text")))
        self.assertEqual((type(copy), str(copy)), (vf.AxisError, "text"))


class Help(TestCase):
    def test_signatures_show_the_defaults(self):
        for function, signature in (
            (vf.sum, "(self, dim=None, keepdim=False, dtype=None, *, out=None)"),
            (counting(1).sum, "(dim=None, keepdim=False, dtype=None, *, out=None)"),
            (vf.cumsum_, "(self, dim, dtype=None)"),
            (vf.slice, "(self, dim=0, start=None, end=None, step=1)"),
            (vf.gather, "(self, dim, index, *, out=None)"),
            (vf.rot90, "(self, k=1, dims=(0, 1), *, out=None)"),
        ):
            self.assertEqual(str(inspect.signature(function)), signature)

    def test_everything_has_a_signature_and_a_description(self):
        for owner in (vf, vf.Tensor, vf.DimList, vf.Closure):
            for name, function in inspect.getmembers(owner, inspect.isroutine):
                if not name.startswith("_"):
                    with self.subTest(name):
                        self.assertTrue(function.__doc__)
                        inspect.signature(function)

    def test_help_lists_overloads_choices_and_results(self):
        page = pydoc.plain(pydoc.render_doc(vf))
        for fragment in (
            "squeeze(self, dim)",
            "'linear', 'lower'",
            "named tuple (values, indices)",
        ):
            self.assertIn(fragment, page)

    def test_importing_loads_no_other_library(self):
        program = "import sys; old = {*sys.modules}; import viewfold; print(*{*sys.modules} - old)"
        loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
        packages = {name.partition(".")[0] for name in loaded}
        self.assertEqual(packages - sys.stdlib_module_names, {"viewfold"})

    def test_a_free_threaded_python_is_turned_away(self):
        program = "import sys; sys.abiflags += 't'; import viewfold"
        errors = subprocess.run([sys.executable, "-c", program], capture_output=True).stderr
        self.assertIn(b"ImportError: viewfold uses CPython's stable ABI", errors)


if __name__ == "__main__":
    unittest.main()
