"""viewfold.torch."""

import importlib.util
import os
import unittest

import viewfold as vf

from support import TestCase, needs_probe

needs_torch = unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")

if importlib.util.find_spec("torch"):
    import torch
    import viewfold.torch as vt
    from torch._dynamo.testing import CompileCounterWithBackend


def sample(*shape, dtype="float64"):
    seeded = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=seeded).to(getattr(torch, dtype))


def leaf(*shape):
    """Positive, for log and its like, and different in each element."""
    return (sample(*shape).abs() + 0.5).requires_grad_()


def floats(results):
    results = results if isinstance(results, tuple) else (results,)
    return tuple(result for result in results if result.is_floating_point())


NEED_OTHER_SHAPES = {"cross", "diagonal_scatter"}

# Those of the tensor arguments, where they do not broadcast with self.
OTHER_SHAPES = {"matmul": [(2, 3, 2)]}


def usual_arguments(op):
    """Tensors that broadcast, the last axis and defaults. None if the op needs anything else."""
    shapes = iter(OTHER_SHAPES.get(op.name, [(3,), (4, 1), (1, 3)]))
    arguments = [sample(4, 3) > 0 if op.self_dtype == "bool" else leaf(4, 3)]
    for param in op.params:
        if param.type == "tensor" and not param.dtype:
            arguments.append(leaf(*next(shapes)))
        elif param.name == "dim":
            arguments.append(1)
        elif param.required:
            return None
        else:
            arguments.append(param.default)
    return arguments


class GradientTestCase(TestCase):
    def assertPassesChecks(self, op, *arguments, **keywords):
        with self.subTest(str(op)):
            torch.autograd.gradcheck(lambda *given: floats(op(*given, **keywords)), arguments)
            torch.library.opcheck(op, arguments, keywords)


@needs_torch
class Calls(TestCase):
    def test_ops_are_pytorch_s_own(self):
        self.assertIs(vt.nanmean, torch.ops.vf.nanmean)
        x = sample(3, 4).t()
        for ours, theirs in (
            (vt.sum(x), x.sum()),
            (vt.var(x, dim=1, keepdim=True), x.var(1, keepdim=True)),
            (vt.sum(x, (0, 1), dtype=torch.float32), x.sum(dtype=torch.float32)),
            (vt.softmax(x.bfloat16(), 0), x.bfloat16().softmax(0)),
            (vt.sort(x), tuple(x.sort())),
            (vt.where(x > 0, x, x[0]), torch.where(x > 0, x, x[0])),
            (vt.gather(x, index=torch.tensor([1])), x.flatten()[1:2]),
            (vt.sum(x[:0], 0), x[:0].sum(0)),
        ):
            torch.testing.assert_close(ours, theirs)

    def test_mistakes_keep_their_errors(self):
        with self.assertRefused(vf.AxisError, "sum"):
            vt.sum(sample(2), 5)
        with self.assertRefused(vf.ArgumentError, "index is required"):
            vt.gather(sample(2), 0)

    def test_opcheck(self):
        x = sample(3, 4)
        for op, arguments in (
            (vt.argmax, (x, 1)),
            (vt.aminmax, (x.t(), [0], True)),
            (vt.topk, (x, 2)),
            (vt.diff, (x,)),
            (vt.lt, (x, x[0])),
        ):
            with self.subTest(str(op)):
                torch.library.opcheck(op, arguments)

    def test_meta_tensors(self):
        result = vt.argmax(torch.empty(2, 3, device="meta"), 0)
        self.assertEqual((result.shape, result.dtype, result.is_meta), ((3,), torch.int64, True))

    def test_compiled_code_serves_other_sizes_where_it_can(self):
        for function, compilations in (
            (lambda x, y: vt.vecdot(x, y, 1) + 1, 1),
            (lambda x, y: vt.topk(x, 2)[0] + 1, 1),
            (lambda x, y: vt.diff(x) + 1, 3),
        ):
            counter = CompileCounterWithBackend("aot_eager")
            compiled = torch.compile(function, backend=counter, dynamic=True, fullgraph=True)
            for rows, columns in (3, 4), (5, 7), (9, 2), (6, 4):
                x, y = sample(rows, columns), sample(columns)
                torch.testing.assert_close(compiled(x, y), function(x, y))
            self.assertEqual(counter.frame_count, compilations)

    def test_a_size_may_depend_on_data(self):
        def function(x):
            return vt.softmax(x[x > 0], 0).square().sum()

        compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
        torch.testing.assert_close(compiled(sample(9)), function(sample(9)))


@needs_torch
class Gradients(GradientTestCase):
    def test_the_stock_ops(self):
        stock = {op.name: op for _, ops in vf._native._stock_modules() for op in ops}
        backward_ops = {op.backward for op in stock.values()}
        calls = {
            op.name: arguments
            for op in stock.values()
            if op.backward
            and op.name not in NEED_OTHER_SHAPES | backward_ops
            and (arguments := usual_arguments(op))
        }
        self.assertGreater(len(calls), 45)
        for name, arguments in calls.items():
            op = getattr(vt, name)
            self.assertPassesChecks(op, *arguments)
            if stock[stock[name].backward].backward:
                with self.subTest(f"the second derivative of {name}"):
                    torch.autograd.gradgradcheck(
                        lambda *given, op=op: floats(op(*given)), arguments
                    )

    def test_each_gradient_has_its_tensor_s_dtype(self):
        x, weight = sample(3, 4, dtype="bfloat16"), sample(4, dtype="float32")
        leaves = [x.requires_grad_(), weight.requires_grad_()]
        ours = vt.mul(vt.rms_norm(x, weight=weight, eps=0.5), torch.arange(4)).sum()
        theirs = (torch.rms_norm(x.float(), [4], weight, 0.5) * torch.arange(4)).sum()
        torch.testing.assert_close(*(torch.autograd.grad(y, leaves) for y in (ours, theirs)))

    def test_every_float_result_has_one(self):
        self.assertEqual([result.requires_grad for result in vt.sort(leaf(3))], [True, False])
        x = torch.tensor([3.0, 5, 4], requires_grad=True)
        low, high = vt.aminmax(x)
        self.assertEqual(torch.autograd.grad(high - 2 * low, x)[0].tolist(), [-2, 1, 0])

    def test_the_indexing_ops(self):
        x, entries = leaf(4, 3), torch.tensor([2, 0, 2])
        self.assertPassesChecks(vt.index_copy, x, 0, entries, leaf(3, 3))
        self.assertPassesChecks(vt.scatter_reduce, x, 0, entries.expand(2, 3), leaf(3, 3), "prod")
        self.assertPassesChecks(vt.cross, x, leaf(1, 3))
        self.assertPassesChecks(vt.diagonal_scatter, x, leaf(3))

    def test_other_derivatives_are_refused(self):
        x = leaf(3)
        with self.assertRefused(
            vf.UnsupportedError, "vf::exp_backward has no gradient, so exp has no second derivative"
        ):
            torch.autograd.grad(vt.exp(x).sum(), x, create_graph=True)[0].sum().backward()
        with (
            torch.autograd.forward_ad.dual_level(),
            self.assertRefused(vf.UnsupportedError, "vf::exp has no forward-mode derivative"),
        ):
            vt.exp(torch.autograd.forward_ad.make_dual(sample(3), sample(3)))


@needs_torch
@needs_probe
class Libraries(GradientTestCase):
    def setUp(self):
        self.probe = vt.load_library(os.environ["PROBE_LIBRARY"])

    def test_loading_again_gives_the_same_ops(self):
        self.assertIs(vt.load_library(os.environ["PROBE_LIBRARY"]).ends, torch.ops.probe.ends)

    def test_a_name_that_pytorch_refuses_gets_an_underscore(self):
        torch.testing.assert_close(self.probe.name_(self.probe.pass_(sample(2))), sample(2))

    def test_defaults_are_the_description_s(self):
        with self.assertRefused(
            vf.BackendError, "-3|0.5|1|it's|none|none|int 7|2 summing to 3|2.25"
        ):
            self.probe.report(sample(1))
        with self.assertRefused(
            vf.BackendError, "1|2|0|é|int 5|float 3|float 0.5|1 summing to 4|1.5"
        ):
            self.probe.report(sample(1), 1, 2, False, "é", 5, 3, 0.5, 4, [1, 0.5])

    def test_gradients_of_every_kind_of_operand(self):
        x, labels = leaf(3, 4), torch.tensor([0, 2, 1])
        self.assertPassesChecks(self.probe.standardise, x)
        self.assertPassesChecks(self.probe.standardise, x, leaf(4), leaf(1))
        self.assertPassesChecks(self.probe.standardise, x, None, leaf(3, 1), dim=0)
        self.assertPassesChecks(self.probe.pick, x, labels, leaf(3))
        self.assertPassesChecks(self.probe.pick, x, labels[:, None], leaf(3, 1), keepdim=True)
        self.assertPassesChecks(self.probe.gate, sample(3, 4) > 0, leaf(4), leak=0.25)

    def test_a_float_result_after_one_of_integers(self):
        """opcheck cannot take it: it adds the later results into the sum of the first."""
        torch.autograd.gradcheck(lambda x: self.probe.quantize(x)[1], [leaf(3, 4)])

    def test_a_result_without_a_gradient_is_an_error_only_if_the_loss_uses_it(self):
        x = leaf(3)
        compiled = torch.compile(self.probe.powers, backend="aot_eager", fullgraph=True)
        for powers in self.probe.powers, compiled:
            torch.testing.assert_close(torch.autograd.grad(powers(x)[0].sum(), x)[0], 2 * x)
            for loss in powers(x)[1], sum(powers(x)):
                with self.assertRefused(vf.UnsupportedError, "has no gradient for its result cube"):
                    loss.sum().backward()

    def test_one_compilation_trains_on_every_size(self):
        def loss(x, weight, labels):
            normal, mean = self.probe.standardise(x, weight)
            gated, _ = self.probe.gate(x > 1, normal + mean)
            return self.probe.pick(gated, labels, x[:, 0]).sum()

        counter = CompileCounterWithBackend("aot_eager")
        compiled = torch.compile(loss, backend=counter, dynamic=True, fullgraph=True)
        for rows, columns in (3, 4), (5, 7):
            x, weight, labels = leaf(rows, columns), leaf(columns), torch.arange(rows)
            torch.testing.assert_close(
                *(torch.autograd.grad(f(x, weight, labels), (x, weight)) for f in (compiled, loss))
            )
        self.assertEqual(counter.frame_count, 1)

    def test_second_derivatives(self):
        x = leaf(3, 4)
        for op, arguments in (
            (self.probe.wave, (x,)),
            (self.probe.wave, (x, leaf(4))),
            (self.probe.wave, (leaf(3, 1), leaf(4))),
            (self.probe.wave, (sample(3, 4), leaf(4))),
            (self.probe.cubes, (x,)),
            (self.probe.cubes, (x, 0, True)),
            (self.probe.amplify, (x,)),
            (self.probe.amplify, (x, 0)),
        ):
            with self.subTest(str(op), arguments=arguments):
                self.assertTrue(torch.autograd.gradcheck(op, arguments))
                self.assertTrue(torch.autograd.gradgradcheck(op, arguments))

    def test_a_loss_of_a_later_gradient_alone(self):
        x, height = leaf(3), leaf(3)
        (slope,) = torch.autograd.grad(self.probe.wave(x, height).sum(), height, create_graph=True)
        torch.testing.assert_close(torch.autograd.grad(slope.sum(), x)[0], x.cos())

    def test_a_missing_derivative_is_named_by_its_order(self):
        def differentiate(y, times):
            for _ in range(times):
                (y,) = torch.autograd.grad(y.sum(), x, create_graph=True)

        x = leaf(3)
        with self.assertRefused(vf.UnsupportedError, "so wave has no third derivative"):
            differentiate(self.probe.wave(x), 3)
        for result in self.probe.standardise(x):
            with self.assertRefused(vf.UnsupportedError, "so standardise has no second derivative"):
                differentiate(result, 2)

    def test_an_op_without_a_gradient_says_so(self):
        first, _ = self.probe.ends(sample(2).requires_grad_())
        with self.assertRefused(vf.UnsupportedError, "probe::ends has no gradient"):
            first.backward()


if __name__ == "__main__":
    unittest.main()
