"""A function of viewfold.numpy that is called again with the same layout takes a prepared call."""

import unittest
import warnings

from support import TestCase, needs_numpy, np

if np:
    import viewfold.numpy as vnp

# The second call is prepared, and the third is the first to run that way.
CALLS = 4


def noise(shape, dtype="float64", seed=0):
    return (np.random.default_rng(seed).normal(size=shape) * 50).astype(dtype)


@needs_numpy
class Repeats(TestCase):
    def assertRepeats(self, function, make_arguments, **keywords):
        """Each call has other elements, and gives the bits of a call that repeats none."""
        calls = [make_arguments(seed) for seed in range(CALLS)]
        repeated = [function(*arguments, **keywords) for arguments in calls]
        for arguments, actual in zip(calls, repeated, strict=True):
            function(*[a[None] for a in arguments], **keywords)
            expected = function(*arguments, **keywords)
            self.assertIs(type(actual), type(expected))
            self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
            self.assertEqual(actual.tobytes(), expected.tobytes())

    def test_reductions_and_scans_give_the_same_bits(self):
        for name in "sum nanmean var max argmin any cumsum count_nonzero".split():
            for dtype in "float32", "float64", "int32", "uint8", "bool":
                for shape, axis in (100, None), ((9, 16), 0), ((9, 16), 1), ((3, 5), -1):
                    with self.subTest(name=name, dtype=dtype, shape=shape, axis=axis):
                        self.assertRepeats(
                            getattr(vnp, name),
                            lambda seed, s=shape, d=dtype: [noise(s, d, seed)],
                            axis=axis,
                        )

    def test_each_operand_is_read_anew(self):
        for other in (4, 16), 16, (4, 1):
            self.assertRepeats(
                vnp.maximum,
                lambda seed, o=other: [noise((4, 16), seed=seed), noise(o, seed=9 - seed)],
            )

    def test_a_call_that_differs_is_no_repeat(self):
        x = noise((16, 16))
        unaligned = np.zeros(x.nbytes + 1, "uint8")[1:].view(x.dtype).reshape(x.shape)
        unaligned[...] = x
        swapped = x.astype(x.dtype.newbyteorder())
        others = [(x, 0, 0), (x, 1, 3), (x.T, 1, 0), (x[:15], 1, 0), (x.view("int64") >> 50, 1, 0)]
        for array, axis, ddof in [*others, (unaligned, 1, 0), (swapped, 1, 0)]:
            for _ in range(CALLS):
                vnp.var(x, axis=1, ddof=0)
            for _ in range(CALLS):
                actual = vnp.var(array, axis=axis, ddof=ddof)
                np.testing.assert_allclose(actual, np.var(array, axis=axis, ddof=ddof))

    def test_out_is_written(self):
        x, out = noise((4, 16)), np.zeros(4)
        for _ in range(CALLS):
            expected = vnp.sum(x, axis=1)
        self.assertIs(vnp.sum(x, axis=1, out=out), out)
        np.testing.assert_array_equal(out, expected)

    def test_elements_that_leave_the_range_take_the_wider_kernel(self):
        for _ in range(CALLS):
            vnp.mean(noise(64, "float32"))
        self.assertEqual(vnp.mean(np.full(64, 2.0**127, "float32")), 2.0**127)

    def test_numpy_s_warnings_and_errors_stay(self):
        for _ in range(CALLS):
            vnp.nanmean(noise(64)), vnp.nanargmax(noise(64))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertTrue(np.isnan(vnp.nanmean(np.full(64, np.nan))))
        self.assertEqual([w.category for w in caught], [RuntimeWarning])
        with self.assertRaises(ValueError):
            vnp.nanargmax(np.full(64, np.nan))


if __name__ == "__main__":
    unittest.main()
