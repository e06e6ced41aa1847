"""viewfold.torch."""

import contextlib
import importlib.util
import io
import os
import tempfile
import unittest
import warnings
from unittest import mock

import viewfold as vf

from support import TestCase, needs_probe

needs_torch = unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")

if importlib.util.find_spec("torch"):
    import torch
    import viewfold.torch as vt
    from torch._dynamo.testing import CompileCounterWithBackend
    from torch.fx.experimental.proxy_tensor import make_fx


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
            self.assertEachGradientAlone(op, *arguments, **keywords)

    def assertEachGradientAlone(self, op, *arguments, **keywords):
        def differentiate(given):
            leaves = [each for each in given if getattr(each, "requires_grad", False)]
            loss = sum(result.sin().sum() for result in floats(op(*given, **keywords)))
            return torch.autograd.grad(loss, leaves)

        places = [i for i, each in enumerate(arguments) if getattr(each, "requires_grad", False)]
        for place, wanted in zip(places, differentiate(arguments), strict=True):
            frozen = [
                a.detach() if i in places and i != place else a for i, a in enumerate(arguments)
            ]
            torch.testing.assert_close(differentiate(frozen), (wanted,))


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

    def test_results_can_be_resized(self):
        result = vt.neg(torch.tensor([1.0, 2]))
        self.assertEqual(result.resize_(1000)[:2].tolist(), [-1, -2])

    def test_jit_trace(self):
        def function(x, weight):
            return vt.topk(vt.rms_norm(x, weight=weight), 2)[0] + vt.sum(x, 0)[0]

        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            file = io.BytesIO()
            torch.jit.save(torch.jit.trace(function, (sample(3, 4), sample(4))), file)
            traced = torch.jit.load(io.BytesIO(file.getvalue()))
        arguments = sample(5, 6), sample(6)
        torch.testing.assert_close(traced(*arguments), function(*arguments))


def export(function, *arguments):
    """With every size dynamic. It fails if one of them is fixed."""
    module = type("Module", (torch.nn.Module,), {"forward": lambda _, given: function(*given)})()
    dynamic = tuple([torch.export.Dim.DYNAMIC] * tensor.ndim for tensor in arguments)
    return torch.export.export(module, (arguments,), dynamic_shapes=(dynamic,)).module()


class ShapeTestCase(TestCase):
    def assertCompilesOnce(self, function, *calls):
        """The sizes that the compiler derived are returned, and so compared too."""

        def with_sizes(*arguments):
            results = floats(function(*arguments))
            return results, [list(result.shape) for result in results]

        torch.compiler.reset()
        counter = CompileCounterWithBackend("aot_eager")
        compiled = torch.compile(with_sizes, backend=counter, dynamic=True, fullgraph=True)
        for arguments in calls:
            torch.testing.assert_close(compiled(*arguments), with_sizes(*arguments))
        self.assertEqual(counter.frame_count, 1)

    def assertSameOnMeta(self, op, *arguments):
        moved = [a.to("meta") if isinstance(a, torch.Tensor) else a for a in arguments]
        real, fake = (
            [(result.shape, result.dtype) for result in torch.utils._pytree.tree_leaves(op(*given))]
            for given in (arguments, moved)
        )
        self.assertEqual(fake, real, (op, moved))


@needs_torch
class Shapes(ShapeTestCase):
    def test_the_arithmetic_agrees_with_the_library(self):
        for x in sample(), sample(1), sample(2, 3, 4):
            for dim in None, 0, -1:
                self.assertSameOnMeta(vt.topk, x, 1, dim)
                self.assertSameOnMeta(vt.diff, x, 3, dim)
                self.assertSameOnMeta(vt.cummax, x, dim)
                self.assertSameOnMeta(vt.median, x, dim, True)
                self.assertSameOnMeta(vt.vecdot, x, sample(5, 1, 1, 1), dim)
                self.assertSameOnMeta(vt.rms_norm, x, dim, sample(5, 1, 1, 1))
            self.assertSameOnMeta(vt.sum, x.int(), [])
            for dim in None, 0:
                entry = torch.tensor([0])
                self.assertSameOnMeta(vt.index_select, x, dim, entry)
                self.assertSameOnMeta(vt.index_fill, x, dim, entry, 1)
            self.assertSameOnMeta(vt.gather, x, None, torch.tensor([0, 0]))
        self.assertSameOnMeta(vt.cross, sample(2, 1, 3), sample(1, 4, 3))
        self.assertSameOnMeta(vt.matmul, sample(5, 1, 2, 3), sample(6, 3, 4))

    def test_a_mistake_keeps_its_error(self):
        with self.assertRefused(vf.ArgumentError, "k is 4, but must be at most"):
            vt.topk(torch.empty(3, device="meta"), 4)

    def test_one_compilation_serves_all_sizes_and_integers(self):
        def function(x, y, k):
            index = torch.arange(k)
            return (
                vt.vecdot(x, y, 1),
                vt.topk(x, k)[0],
                vt.diff(x, k),
                vt.cumsum(x, None),
                vt.move_sum(x.t(), k)[:, -1],
                vt.matmul(x, x.t()),
                vt.index_select(x, 1, index),
                vt.gather(x, 1, index[None]),
                vt.diagonal_scatter(x, x.diagonal(2), 2),
            )

        sizes = (3, 7, 2), (5, 9, 3), (8, 8, 4)
        self.assertCompilesOnce(function, *((sample(r, c), sample(c), k) for r, c, k in sizes))

    @needs_probe
    def test_a_shape_function_is_followed_at_every_size(self):
        probe = vt.load_library(os.environ["PROBE_LIBRARY"])
        compiled = torch.compile(lambda x: probe.padded(x).shape[0], backend="eager", dynamic=True)
        self.assertEqual([compiled(sample(size)) for size in (5, 7, 9)], [5, 8, 9])
        with self.assertRefused(vf.ShapeError, "gives [8], but its shape_like says [7]"):
            probe.misdescribed(sample(7).to("meta"))

    def test_a_size_may_depend_on_data(self):
        def function(x):
            chosen = x[x > 0]
            return (
                vt.topk(chosen, 2000)[0].sum()
                + vt.diff(vt.softmax(chosen, 0)).square().sum()
                + vt.roll(chosen, 1, 0)[:5].sum()
            )

        x = sample(5000).requires_grad_()
        compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
        ours, theirs = ((y := f(x), torch.autograd.grad(y, x)) for f in (compiled, function))
        torch.testing.assert_close(ours, theirs)

    def test_export_does_not_tie_axes_that_happen_to_be_equal(self):
        def function(x, y):
            return vt.index_add(vt.add(x, y), 0, torch.arange(y.shape[0]), y)

        arguments = sample(3, 5), sample(3, 5) + 1
        exported = export(function, sample(4, 4), sample(4, 4))
        torch.testing.assert_close(exported(arguments), function(*arguments))


@needs_torch
@needs_probe
class Brackets(ShapeTestCase):
    def setUp(self):
        self.shaped = vt.load_library(os.environ["SHAPED_LIBRARY"])

    def test_the_arithmetic_agrees_with_the_library(self):
        x, sh = sample(2, 6, 4, dtype="float32"), self.shaped
        self.assertSameOnMeta(sh.scale_groups, x, 2)
        self.assertSameOnMeta(sh.scale_groups, x, 2, x.new_ones(3, 1, 1, 2))
        self.assertSameOnMeta(sh.rows_at, x, torch.zeros(5, 1, dtype=torch.int64))
        self.assertSameOnMeta(sh.steps, x, x[0, :, 0], x[:, 0], 1)
        self.assertSameOnMeta(sh.steps, x[:, 0, 0], x, x[0, 0, 0], 0)
        self.assertSameOnMeta(sh.steps, x[0], x[:, :, :1].expand(2, 6, 4), x[0, 0], -2)

    def test_lengths_stay_symbols(self):
        def function(x, groups):
            return *self.shaped.scale_groups(x, groups), *self.shaped.steps(x, x, x[0], 0)

        sizes = (3, 8, 2), (5, 12, 3), (7, 20, 5)
        calls = ((sample(r, c, dtype="float32"), groups) for r, c, groups in sizes)
        self.assertCompilesOnce(function, *calls)

    def test_a_split_by_a_length_of_0_gives_0(self):
        shapes = importlib.import_module("viewfold._torch_shapes")
        inputs = {0: [["h", "d"]], 1: [["d"]]}
        rules = shapes.Rules(inputs, [], has_brackets=True, steps=[(1, 0), (0, 0)])
        self.assertEqual(shapes.Plan(rules, [sample(0), sample(0)]).lengths, {"d": 0, "h": 0})

    def test_a_split_of_a_size_that_depends_on_data(self):
        def function(x):
            return self.shaped.scale_groups(x[x > 2], 7)

        x = torch.arange(24.0)
        compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
        torch.testing.assert_close(compiled(x), function(x))


def weighted(norm):
    return lambda x, weight: norm(x, weight).sin().sum()


def our_norm(x, weight):
    return vt.rms_norm(x, weight=weight, eps=0.5)


def their_norm(x, weight):
    return x * (x.square().mean(-1, keepdim=True) + 0.5).rsqrt() * weight


@needs_torch
class Transforms(TestCase):
    def test_derivatives_equal_pytorch_s(self):
        func, both = torch.func, (0, 1)
        transforms = {
            "grad": lambda f: func.grad(weighted(f), both),
            "vjp": lambda f: lambda *given: func.vjp(f, *given)[1](sample(3, 4)),
            "jacrev": lambda f: func.jacrev(f, both),
            "second": lambda f: func.jacrev(func.jacrev(weighted(f), both), both),
            "for each item": lambda f: func.vmap(func.grad(weighted(f), both), (0, None)),
            "of a batch": lambda f: func.grad(weighted(func.vmap(f, (0, None))), both),
        }
        x, weight = sample(3, 4), sample(4)
        for name, transform in transforms.items():
            with self.subTest(name):
                ours, theirs = (transform(f)(x, weight) for f in (our_norm, their_norm))
                torch.testing.assert_close(ours, theirs)

    def test_missing_derivatives_are_refused(self):
        slope = torch.func.grad(vt.exp)
        with self.assertRefused(vf.UnsupportedError, "exp has no second derivative"):
            torch.func.grad(slope)(sample())
        for function in vt.exp, slope:
            with self.assertRefused(vf.UnsupportedError, "no forward-mode derivative"):
                torch.func.jvp(function, (sample(),), (sample(),))

    def test_vmap_equals_a_loop(self):
        x, y, index = sample(2, 3, 4), sample(4, 3), torch.tensor([1, 0, 1])
        for number, function in enumerate(
            (
                lambda item: vt.sum(item),
                lambda item: vt.cumsum(item, None),
                lambda item: vt.topk(item, 1, 0)[0],
                lambda item: vt.layer_norm(item),
                lambda item: vt.mul(y[..., None, None], item),
                lambda item: vt.matmul(item, y),
                lambda item: vt.index_select(item, 0, index),
                lambda item: torch.vmap(lambda row: vt.vecdot(row, item[0]))(item),
                lambda item: torch.vmap(vt.amax)(item[0]),
            )
        ):
            for f in function, torch.func.jacrev(function):
                with self.subTest(number):
                    loop = torch.stack([f(item) for item in x.unbind(1)])
                    torch.testing.assert_close(torch.vmap(f, 1)(x), loop)
                    torch.testing.assert_close(torch.vmap(f, 1)(x[:, :1]), loop[:1])

    def test_vmap_is_one_call(self):
        graph = make_fx(torch.vmap(torch.vmap(vt.nanmean)))(sample(5, 6, 7)).graph
        self.assertEqual(sum("nanmean" in str(node.target) for node in graph.nodes), 1)
        self.assertEqual(torch.vmap(vt.nanmean)(sample(0, 3)).shape, (0,))

    def test_transforms_compile(self):
        function = torch.vmap(torch.func.grad(weighted(our_norm), 1), (0, None))
        compiled = torch.compile(function, backend="aot_eager", dynamic=True, fullgraph=True)
        torch.testing.assert_close(*(f(sample(3, 4), sample(4)) for f in (compiled, function)))


@needs_torch
class Autocast(TestCase):
    def test_a_norm_keeps_its_input_s_dtype(self):
        x = sample(3, 4, dtype="bfloat16").requires_grad_()
        weight = sample(4, dtype="float32").requires_grad_()
        wanted = our_norm(x.float(), weight).bfloat16()
        compiled = torch.compile(our_norm, backend="aot_eager", fullgraph=True)
        for context in contextlib.nullcontext(), torch.inference_mode(), torch.autocast("cpu"):
            with context:
                for norm in our_norm, compiled, torch.vmap(our_norm, (0, None)):
                    torch.testing.assert_close(norm(x, weight), wanted, rtol=0, atol=0)
                for given in x.float(), x:
                    result = vt.layer_norm(given, weight=weight, bias=weight)
                    theirs = torch.layer_norm(given, [4], weight, weight)
                    self.assertEqual(result.dtype, theirs.dtype)
        gradients = torch.autograd.grad(result.sum(), (x, weight))
        self.assertEqual([each.dtype for each in gradients], [x.dtype, weight.dtype])

    @needs_probe
    def test_a_norm_of_your_own_does_so_under_autocast(self):
        probe = vt.load_library(os.environ["PROBE_LIBRARY"])
        arguments = sample(3, 4, dtype="bfloat16"), sample(4, dtype="float32")
        self.assertEqual(probe.standardise(*arguments)[0].dtype, torch.float32)
        with torch.autocast("cpu"):
            dtypes = [result.dtype for result in probe.standardise(*arguments)]
        self.assertEqual(dtypes, [torch.bfloat16, torch.float32])

    def test_a_product_is_lowered(self):
        for lower in torch.bfloat16, torch.float16:
            for x in sample(3, 3), sample(3, 3, dtype="float32"):
                with torch.autocast("cpu", lower):
                    torch.testing.assert_close(vt.matmul(x, x), x @ x)
                    self.assertEqual(vt.vecdot(x, x, 1).dtype, torch.linalg.vecdot(x, x).dtype)

    def test_other_ops_are_left_alone(self):
        x, y = sample(4, dtype="bfloat16"), sample(4, dtype="float32")
        with torch.autocast("cpu"):
            self.assertEqual(vt.mul(x, y).dtype, (x * y).dtype)
            self.assertEqual(vt.sum(x).dtype, x.sum().dtype)
            self.assertEqual(vt.softmax(x, 0).dtype, x.softmax(0).dtype)

    @needs_probe
    def test_a_loss_is_float32(self):
        probe = vt.load_library(os.environ["PROBE_LIBRARY"])
        x, labels = sample(3, 4, dtype="bfloat16"), torch.tensor([0, 2, 1])
        with torch.autocast("cpu"):
            ours, theirs = probe.pick(x, labels, x[:, 0]), torch.nn.functional.nll_loss(x, labels)
        self.assertEqual(ours.dtype, theirs.dtype)
        self.assertEqual(probe.pick(x, labels, x[:, 0]).dtype, torch.bfloat16)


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

    def test_one_that_nobody_needs_is_left_out(self):
        """That of the weight would take a petabyte."""
        x, weight = leaf(0, 1), torch.ones((), dtype=torch.float64).expand(2**47)
        compiled = torch.compile(vt.mul, backend="aot_eager", fullgraph=True)
        for mul in vt.mul, compiled:
            self.assertEqual(torch.autograd.grad(mul(x, weight).sum(), x)[0].shape, (0, 1))

    def test_inductor_trains_beside_a_frozen_weight(self):
        """The graph has only our ops, so that Inductor needs no C++ compiler."""

        def loss(x, weight, matrix):
            return vt.sum(vt.index_select(vt.matmul(our_norm(x, weight), matrix), 0, index))

        index, arguments = torch.tensor([2, 0]), (leaf(3, 4), leaf(4), sample(4, 5))
        with (
            tempfile.TemporaryDirectory() as cache,
            mock.patch.dict(os.environ, TORCHINDUCTOR_CACHE_DIR=cache),
        ):
            compiled = torch.compile(loss, backend="inductor", dynamic=True, fullgraph=True)
            torch.testing.assert_close(
                *(torch.autograd.grad(f(*arguments), arguments[:2]) for f in (compiled, loss))
            )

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
