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


@needs_torch
@needs_probe
class Libraries(TestCase):
    def setUp(self):
        self.probe = vt.load_library(os.environ["PROBE_LIBRARY"])

    def test_loading_again_gives_the_same_ops(self):
        self.assertIs(vt.load_library(os.environ["PROBE_LIBRARY"]).ends, torch.ops.probe.ends)

    def test_defaults_are_the_description_s(self):
        with self.assertRefused(vf.BackendError, "-3|0.5|1|it's|none|none|int 7|2 summing to 3"):
            self.probe.report(sample(1))
        with self.assertRefused(vf.BackendError, "1|2|0|é|int 5|float 3|float 0.5|1 summing to 4"):
            self.probe.report(sample(1), 1, 2, False, "é", 5, 3, 0.5, 4)

    def test_an_op_without_a_gradient_says_so(self):
        first, _ = self.probe.ends(sample(2).requires_grad_())
        with self.assertRefused(vf.UnsupportedError, "probe::ends has no gradient"):
            first.backward()


if __name__ == "__main__":
    unittest.main()
