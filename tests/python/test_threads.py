"""The GIL, and several Python threads in the library at once."""

import functools
import os
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import viewfold as vf

from support import TestCase, counting, load_probe, needs_probe

LARGE = 1 << 16


@needs_probe
class Gil(TestCase):
    def setUp(self):
        self.question, self.answer = os.pipe(), os.pipe()
        for descriptor in self.question + self.answer:
            self.addCleanup(os.close, descriptor)

    def converse(self, x, milliseconds, meanwhile=lambda: None, **options):
        """Whether a Python thread could answer while the kernel was waiting."""

        def respond():
            os.read(self.question[0], 1)
            meanwhile()
            os.write(self.answer[1], b"!")

        with ThreadPoolExecutor(1) as pool:
            response = pool.submit(respond)
            ends = self.question[1], self.answer[0]
            result = load_probe().converse(x, *ends, milliseconds, **options)
            response.result()
        return result

    def test_a_large_kernel_lets_others_run(self):
        self.assertHolds(self.converse(vf.zeros(LARGE), 60_000), 1)

    def test_a_small_one_does_not(self):
        self.assertHolds(self.converse(vf.zeros(8), 50), 0)

    def test_renaming_in_place_waits_for_running_kernels(self):
        x = vf.zeros({"N": LARGE})
        self.assertHolds(self.converse(x, 50, lambda: x.rename_("M")), 0)
        self.assertEqual(x.names, ("M",))

    def test_a_call_that_names_its_out_keeps_the_others_waiting(self):
        x, out = vf.zeros({"N": 1, "C": LARGE}), vf.zeros(1)
        self.assertHolds(self.converse(x, 50, dim="C", out=out), [0])
        self.assertEqual(out.names, ("N",))

    def test_a_write_that_names_its_target_waits_for_running_kernels(self):
        named = vf.zeros({"N": LARGE})
        for write in (lambda x: x.copy_(named), lambda x: vf.neg(named, out=x)):
            self.setUp()
            x = vf.zeros(LARGE)
            self.assertHolds(self.converse(x, 50, functools.partial(write, x)), 0)
            self.assertEqual(x.names, ("N",))


class Threads(TestCase):
    def test_readers_and_disjoint_writers(self):
        source = counting(LARGE)
        for target in (vf.zeros((4, LARGE), "int64"), vf.zeros((4, LARGE), "int64").to("packed")):

            def work(row, target=target):
                vf.set_threads(row % 3)
                target[row] = (source * row).to(target.backend)

            with ThreadPoolExecutor(4) as pool:
                list(pool.map(work, range(4)))
            self.assertHolds(target.amax(1), [row * (LARGE - 1) for row in range(4)])

    def test_each_thread_gets_its_own_error(self):
        x, barrier = vf.zeros(LARGE), threading.Barrier(4)

        def fail(axis):
            barrier.wait()
            with self.assertRefused(vf.AxisError, str(axis)):
                x.sum(axis)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(fail, range(71, 75)))

    def test_a_bad_count_is_refused(self):
        for count in (-1, 2**32 + 1):
            with self.assertRefused(vf.ArgumentError, str(count)):
                vf.set_threads(count)


if __name__ == "__main__":
    unittest.main()
