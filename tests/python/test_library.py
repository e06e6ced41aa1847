"""load_library, and what reaches a kernel."""

import gc
import inspect
import unittest

import viewfold as vf

from support import TestCase, counting, load_probe, needs_probe


@needs_probe
class Probe(TestCase):
    def setUp(self):
        self.probe = load_probe()

    def report(self, *args, **kwargs):
        with self.assertRaises(vf.BackendError) as caught:
            self.probe.report(vf.zeros(1), *args, **kwargs)
        return str(caught.exception)

    def test_the_module_holds_its_own_ops_only(self):
        names = [name for name in dir(self.probe) if not name.startswith("_")]
        derived = ["gate", "pick", "powers", "quantize", "standardise"]
        derived += [name + "_backward" for name in derived]
        for name in "amplify", "cubes", "wave":
            derived += [name, name + "_backward", name + "_backward_backward"]
        others = [
            "backwards",
            "converse",
            "ends",
            "misdescribed",
            "name",
            "padded",
            "pass",
            "report",
        ]
        self.assertEqual(names, sorted([*derived, *others, "standardise_backward_all"]))
        self.assertFalse(hasattr(vf, "ends") or hasattr(vf.Tensor, "ends"))

    def test_defaults(self):
        self.assertEqual(self.report(), "report: -3|0.5|1|it's|none|none|int 7|2 summing to 3|2.25")

    def test_every_type(self):
        self.assertEqual(
            self.report(-(2**63), 2, False, "é", 5, 3, 2**64 - 1, list(range(1000)), [2.5, 0.5]),
            f"report: {-(2**63)}|2|0|é|int 5|float 3|uint {2**64 - 1}|1000 summing to 499500|3",
        )

    def test_a_scalar_keeps_its_kind(self):
        for amount, shown in ((True, "bool 1"), (1.0, "float 1"), (vf.tensor([4]), "int 4")):
            self.assertIn(f"|{shown}|", self.report(amount=amount))

    def test_help(self):
        self.assertEqual(
            str(inspect.signature(self.probe.report)),
            '(self, count=-3, ratio=0.5, flag=True, label="it\'s", limit=None, scale=None, '
            "amount=7, steps=(1, 2), weights=(0.25, 2.0), dim=None, keepdim=False, *, out=None)",
        )
        self.assertIn('100% "as they came", naïvely.', self.probe.report.__doc__)

    def test_names_dims_and_back_ends_need_nothing_from_the_op(self):
        i = vf.dims(1)
        x = counting(2, 3).to("packed")[i].rename("C")
        self.assertHolds(self.probe.ends(x, "C").last.order(i), [2, 5])

    def test_functions_and_closures_outlive_the_module(self):
        base = counting(2)
        vf.record_views(base)
        ends, closure = self.probe.ends, vf.closure(self.probe.backwards(base))
        del self.probe
        gc.collect()
        self.assertHolds(ends(closure(counting(5))).first, 4)


class Failures(TestCase):
    def test_a_missing_file(self):
        with self.assertRefused(vf.FileError, "absent.so"):
            vf.load_library("./absent.so")

    def test_a_library_without_ops(self):
        with self.assertRefused(vf.FormatError, "holds no generated module"):
            vf.load_library(vf._native.__file__)


if __name__ == "__main__":
    unittest.main()
