"""What the Python tests share."""

import contextlib
import math
import os
import unittest

import viewfold as vf

try:
    import numpy as np
except ImportError:
    np = None

needs_numpy = unittest.skipUnless(np, "NumPy is not installed")
needs_dlpack = unittest.skipUnless(hasattr(vf.Tensor, "__dlpack__"), "DLPack is switched off")
needs_probe = unittest.skipUnless("PROBE_LIBRARY" in os.environ, "the generator is switched off")


def load_probe():
    return vf.load_library(os.environ["PROBE_LIBRARY"])


def counting(*shape, dtype="int64"):
    return vf.tensor(list(range(math.prod(shape))), dtype).view(shape)


class Producer:
    """Another library's array: all that it offers is __dlpack__."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack__(self, **options):
        return self.tensor.__dlpack__(**options)


class TestCase(unittest.TestCase):
    def assertHolds(self, tensor, values, dtype=None):
        self.assertIsInstance(tensor, vf.Tensor)
        self.assertEqual(tensor.tolist(), values)
        if dtype:
            self.assertEqual(tensor.dtype, dtype)

    @contextlib.contextmanager
    def assertRefused(self, kind, fragment):
        with self.assertRaises(kind) as caught:
            yield
        self.assertIn(fragment, str(caught.exception))
