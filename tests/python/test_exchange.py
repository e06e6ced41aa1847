"""Sharing memory with other libraries: DLPack and the buffer protocol."""

import ctypes
import gc
import hashlib
import io
import struct
import unittest
import weakref

import viewfold as vf

from support import Producer, TestCase, counting, needs_dlpack, needs_numpy, np


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.tensor.__dlpack__()


class Copier(Producer):
    """Cannot share its memory, and says so if it is told not to copy."""

    def __dlpack__(self, max_version=None, copy=None):
        if copy is False:
            raise BufferError("it cannot be shared")
        return self.tensor.__dlpack__(max_version=max_version, copy=True)


class StubbornCopier(Producer):
    def __dlpack__(self, max_version=None):
        return self.tensor.__dlpack__(max_version=max_version, copy=True)


class PythonDeleter:
    """A producer whose deleter is Python code, which wraps the real one."""

    Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )

    def __init__(self):
        self.deleted = 0
        self.deleter = self.Deleter(self.delete)

    def delete(self, managed):
        self.deleted += 1
        self.real_deleter(managed)

    def __dlpack__(self, **options):
        capsule = counting(2).__dlpack__(max_version=(1, 0))
        after_version_and_context = 8 + ctypes.sizeof(ctypes.c_void_p)
        address = self.pointer_in(capsule, b"dltensor_versioned") + after_version_and_context
        member = ctypes.c_void_p.from_address(address)
        self.real_deleter = self.Deleter(member.value)
        member.value = ctypes.cast(self.deleter, ctypes.c_void_p).value
        return capsule


@needs_dlpack
class DLPack(TestCase):
    def test_both_structs_share_memory(self):
        for producer in (Producer, OldProducer):
            base = counting(2, 3, dtype="bfloat16")
            shared = vf.from_dlpack(producer(base.rename("N", "C")[:, ::-2]))
            self.assertEqual((shared.stride(), shared.names), ((3, -2), (None, None)))
            shared[0].fill_(9)
            self.assertHolds(base, [[9, 1, 9], [3, 4, 5]], "bfloat16")

    def test_a_producer_does_for_any_tensor(self):
        x, out = counting(3), Producer(vf.zeros(3))
        self.assertIs(vf.add(Producer(x), Producer(x), out=out), out)
        self.assertHolds(out.tensor, [0, 2, 4])
        self.assertHolds(x[Producer(counting(1))], [0])

    def test_the_flags_of_another_major_version_are_not_read(self):
        capsule = counting(2).__dlpack__(max_version=(1, 0), copy=True)
        address = PythonDeleter.pointer_in(capsule, b"dltensor_versioned")
        with self.assertRefused(vf.UnsupportedError, "the producer gave a copy"):
            vf.neg(counting(2), out=capsule)
        ctypes.c_uint32.from_address(address).value = 2
        with self.assertRefused(vf.UnsupportedError, "the version is 2."):
            vf.neg(counting(2), out=capsule)

    def test_the_consumer_chooses_the_struct(self):
        x = counting(1)
        for version, name in (
            (None, "dltensor"),
            ((0, 8), "dltensor"),
            ((2, 0), "dltensor_versioned"),
        ):
            self.assertIn(f'"{name}"', repr(x.__dlpack__(max_version=version)))

    def test_a_capsule_is_used_once(self):
        capsule = counting(2).__dlpack__()
        self.assertHolds(vf.from_dlpack(capsule), [0, 1])
        with self.assertRefused(vf.ArgumentError, "a DLPack capsule that is still unused"):
            vf.from_dlpack(capsule)

    def test_a_copy_is_made_only_when_asked_for(self):
        for x in (counting(2), counting(2).to("packed")):
            self.assertHolds(
                vf.from_dlpack(x.__dlpack__(copy=True, max_version=(1, 0))).fill_(7), [7, 7]
            )
            self.assertHolds(x, [0, 1])
        self.assertHolds(vf.from_dlpack(x.__dlpack__(dl_device=(1, 0))), [0, 1])
        for options in ({}, {"dl_device": (1, 0), "copy": False}):
            with self.assertRefused(BufferError, "not on the host"):
                x.__dlpack__(**options)

    def test_a_deleter_does_not_disturb_an_exception(self):
        producer = PythonDeleter()
        self.assertRaises(vf.AxisError, vf.sum, producer, 5)
        with self.assertRaises(ZeroDivisionError):
            [vf.from_dlpack(producer), vf.from_dlpack(producer).__dlpack__(), 1 / 0]
        self.assertEqual(producer.deleted, 3)

    def test_a_write_is_never_lost_in_a_copy(self):
        for kind, fragment in ((Copier, "cannot be shared"), (StubbornCopier, "gave a copy")):
            producer = kind(counting(2))
            self.assertHolds(vf.sum(producer), 1)
            with self.assertRefused(BufferError, fragment):
                vf.neg(counting(2), out=producer)
            with self.assertRefused(BufferError, fragment):
                vf.cumsum_(producer, 0)
        old = OldProducer(counting(2))
        self.assertHolds(vf.neg(counting(2), out=old).tensor, [0, -1])

    def test_a_refused_export_is_a_buffer_error(self):
        with self.assertRefused(BufferError, "has dims"):
            counting(2)[vf.dims(1)].__dlpack__()
        for stream in (-1, 0, 1):
            with self.assertRefused(BufferError, "stream must be None"):
                counting(2).__dlpack__(stream=stream)

    def test_devices(self):
        self.assertEqual(counting(1).__dlpack_device__(), (1, 0))
        self.assertEqual(counting(1).to("packed").__dlpack_device__(), (12, 0))
        with self.assertRefused(BufferError, "dl_device is (2, 0), but must be the host"):
            counting(1).__dlpack__(dl_device=(2, 0))


class Buffers(TestCase):
    def test_a_memoryview_shares_strided_memory(self):
        x = counting(2, 3, dtype="int16")
        view = memoryview(x[::-1, 1:])
        self.assertEqual(
            (view.format, view.strides, view.tolist()), ("h", (-6, 2), [[4, 5], [1, 2]])
        )
        view[0, 0] = -1
        self.assertHolds(x[1], [3, -1, 5])

    def test_scalars_and_empty_tensors(self):
        self.assertEqual(memoryview(vf.tensor(0.5)).tolist(), 0.5)
        self.assertEqual(memoryview(vf.zeros((2, 0))).shape, (2, 0))

    def test_plain_bytes_need_a_contiguous_tensor(self):
        x = vf.zeros((2, 2), "uint8")
        io.BytesIO(b"abcd").readinto(x)
        self.assertEqual(hashlib.sha256(x).digest(), hashlib.sha256(b"abcd").digest())
        with self.assertRefused(BufferError, "is not contiguous"):
            struct.unpack("4B", x.t())

    def test_wider_elements_are_not_mistaken_for_bytes(self):
        x = vf.tensor([1.5], "float64")
        with self.assertRefused(BufferError, "would lose its dtype"):
            struct.unpack("2f", x)
        self.assertEqual(struct.unpack("d", memoryview(x)), (1.5,))

    def test_refusals(self):
        for x, fragment in (
            (vf.zeros(1, "bfloat16"), "is bfloat16"),
            (vf.zeros(1).to("packed"), "move it with to('host')"),
            (vf.zeros(1).expand(2**62), "has more bytes than a buffer can"),
        ):
            with self.assertRefused(BufferError, fragment):
                memoryview(x)


def layout_of(array):
    return array.ctypes.data, array.dtype, array.shape, array.strides


@needs_numpy
@needs_dlpack
class NumPy(TestCase):
    def test_round_trips(self):
        for dtype in (np.dtype(code).name for code in "bhiqBHIQefd"):
            array = np.arange(12, dtype=dtype).reshape(3, 4)[::-1, 1::2]
            x = vf.from_dlpack(array)
            self.assertHolds(x, array.tolist(), dtype)
            for back in (np.from_dlpack(x), np.asarray(x), x.__array__()):
                self.assertEqual(layout_of(back), layout_of(array))

    def test_the_last_view_keeps_the_array_alive(self):
        array = np.arange(4)
        alive = weakref.ref(array)
        view = vf.from_dlpack(array)[2:]
        del array
        gc.collect()
        self.assertIsNotNone(alive())
        del view
        self.assertIsNone(alive())

    @unittest.skipUnless(np and np.lib.NumpyVersion(np.__version__) >= "2.1.0", "needs DLPack 1.0")
    def test_read_only_stays_so(self):
        x = vf.from_dlpack(np.broadcast_to(np.arange(2), (1, 2)))
        self.assertRaises(vf.ReadOnlyError, x.fill_, 0)
        self.assertRaises(BufferError, x.__dlpack__)
        self.assertFalse(np.from_dlpack(x).flags.writeable or np.asarray(x).flags.writeable)

    def test_its_scalars_are_numbers(self):
        x = counting(2, 2, dtype="float32")
        self.assertHolds(x.sum(np.int8(1), np.True_), [[1], [5]])
        self.assertHolds(np.float64(2) * x[0], [0, 2], "float32")
        self.assertHolds(np.arange(2) + x[1], [2, 4])
        with self.assertRefused(vf.ArgumentError, "must be a real number"):
            x + np.complex64(1j)

    def test_a_refusal_gives_its_reason(self):
        with self.assertRefused(vf.DTypeError, "complex"):
            vf.from_dlpack(np.zeros(1, "complex64"))
        with self.assertRefused(vf.UnsupportedError, "not on the host"):
            np.asarray(counting(2).to("packed"))


if __name__ == "__main__":
    unittest.main()
