"""Ops with brackets and views with a formula, through each of the three front ends."""

import importlib.util
import inspect
import os
import pickle
import unittest
from unittest import mock

import viewfold as vf

from support import TestCase, counting, needs_numpy, np

LIBRARY = os.environ.get("SHAPED_LIBRARY")
needs_library = unittest.skipUnless(LIBRARY, "the generator is switched off")
needs_torch = unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")

if importlib.util.find_spec("torch"):
    import torch
    import viewfold.torch
    from torch._dynamo.testing import CompileCounterWithBackend


@needs_library
class Tensors(TestCase):
    def setUp(self):
        self.ops = vf.load_library(LIBRARY)

    def test_ops_take_names_and_dims(self):
        i = vf.dims(1)
        a, b = counting(2, 1, 3)[i].rename("rows", None), counting(3, 2).rename(None, "out")
        product = self.ops.product(a, b)
        self.assertEqual(product.names, ("rows", "out"))
        self.assertHolds(product.order(i), [[[10, 13]], [[28, 40]]], "float64")
        with self.assertRefused(vf.ShapeError, "other has size 2 along k, but k is 3"):
            self.ops.product(a, counting(2, 2))

    def test_a_gradient_whose_out_is_none_is_left_out(self):
        x, w = counting(2, 3, dtype="float64"), counting(3, 1, dtype="float64")
        grad, out = vf.tensor([[1.0], [10.0]]), vf.zeros((3, 1), "float64")
        results = vf.matmul_backward(x, grad, w, out=(None, out))
        self.assertIsNone(results.grad_self)
        self.assertHolds(results.grad_other, [[30], [41], [52]])
        with self.assertRefused(vf.ArgumentError, "the tensor for each gradient is NULL"):
            vf.matmul_backward(x, grad, w, out=(None, None))

    def test_dim_cannot_be_none(self):
        x, offset = counting(3, dtype="float32"), vf.tensor(0, "float32")
        self.assertEqual(
            str(inspect.signature(self.ops.steps)), "(self, weight, offset, dim=-1, *, out=None)"
        )
        self.assertHolds(self.ops.steps(x, x, offset).result, [1, 3])
        with self.assertRefused(vf.AxisError, "dim"):
            self.ops.steps(x, x, offset, None)

    def test_functions_and_results_are_pickled(self):
        scale_groups = pickle.loads(pickle.dumps(self.ops.scale_groups))
        results = pickle.loads(pickle.dumps(scale_groups(counting(4, dtype="float32"), 2)))
        self.assertHolds(results.peak, [1, 3])
        self.assertHolds(pickle.loads(pickle.dumps(self.ops.backwards(counting(3)))), [2, 1, 0])


@needs_library
@needs_numpy
class Arrays(TestCase):
    def setUp(self):
        self.ops = importlib.import_module("viewfold.numpy").load_library(LIBRARY)

    def test_ops_take_any_layout(self):
        a, b = np.arange(24.0).reshape(2, 4, 3).transpose(0, 2, 1), np.arange(8.0).reshape(4, 2)
        np.testing.assert_array_equal(self.ops.product(a, b[::-1]), a @ b[::-1])
        np.testing.assert_array_equal(self.ops.rows_at(np.float32(b), [3, 0]), b[[3, 0]])
        sums = self.ops.window_sum(np.float32(b), 2, axis=0)
        np.testing.assert_array_equal(sums[1:], b[1:] + b[:-1])

    def test_a_shortcut_takes_the_shapes_that_brackets_allow(self):
        shortcuts = importlib.import_module("viewfold._numpy.shortcuts")
        ops = {op.name: op for _, ops in vf._native._open_library(LIBRARY) for op in ops}
        roles = {"a": shortcuts.ARRAY, "b": ("other", (np.ndarray,))}
        with mock.patch.dict(shortcuts.STOCK_OPS, ops):
            decorate = shortcuts.shortcut("product", ("float64",), roles, any_shapes=True)
        product = decorate(lambda a, b: "the long way")
        a, b = np.ones((5, 2, 3)), np.ones((3, 4))
        np.testing.assert_array_equal(product(a, b), a @ b)
        self.assertEqual(product(a, b[:, 0]), "the long way")

    def test_a_view_shares_the_array_s_memory(self):
        x = np.arange(6).reshape(3, 2)
        windows = self.ops.windows(x, 2)
        np.testing.assert_array_equal(windows, [x[:2], x[1:]])
        self.assertTrue(np.shares_memory(windows, x))


def leaf(*shape):
    seeded = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=seeded, dtype=torch.float64, requires_grad=True)


@needs_library
@needs_torch
class Torch(TestCase):
    def setUp(self):
        self.ops = viewfold.torch.load_library(LIBRARY)

    def test_first_and_second_derivatives(self):
        arguments = leaf(2, 1, 3, 4), leaf(3, 4, 2)
        self.assertTrue(torch.autograd.gradcheck(self.ops.product, arguments))
        self.assertTrue(torch.autograd.gradgradcheck(self.ops.product, arguments))

    def test_opcheck(self):
        for op, arguments in (
            (self.ops.product, (leaf(2, 3, 4), leaf(4, 2))),
            (
                self.ops.rows_at,
                (leaf(4, 3).float().detach().requires_grad_(), torch.tensor([3, 3])),
            ),
            (self.ops.steps, (torch.ones(4, 2), torch.ones(4), torch.ones(2), 0)),
            (self.ops.scale_groups, (torch.ones(2, 6), 3)),
        ):
            with self.subTest(str(op)):
                torch.library.opcheck(op, arguments)

    def test_compiled_code_serves_other_sizes(self):
        counter = CompileCounterWithBackend("aot_eager")
        compiled = torch.compile(
            lambda a, b: self.ops.product(a, b) + 1, backend=counter, dynamic=True, fullgraph=True
        )
        for m, k, c in (3, 4, 5), (6, 7, 2), (9, 2, 4):
            a, b = leaf(m, k), leaf(k, c)
            ours, theirs = compiled(a, b), a @ b + 1
            torch.testing.assert_close(ours, theirs)
            torch.testing.assert_close(*(torch.autograd.grad(y.sum(), b) for y in (ours, theirs)))
        self.assertEqual(counter.frame_count, 1)


if __name__ == "__main__":
    unittest.main()
