"""No argument crashes the module, and no call leaks, whether it succeeds or fails."""

import array
import contextlib
import ctypes
import gc
import inspect
import operator
import os
import random
import sys
import tempfile
import unittest

import viewfold as vf

from support import Producer, TestCase, counting, needs_probe

try:
    import _testcapi
except ImportError:
    _testcapi = None

SEED = int(os.environ.get("VIEWFOLD_TEST_SEED", 1))


class Fault(Exception):
    pass


class Broken:
    def __index__(self, *args, **kwargs):
        raise Fault

    __float__ = __dlpack__ = __fspath__ = __repr__ = __index__


class Liar:
    def __dlpack__(self, **options):
        return self


class Saboteur:
    """Empties the list that it is in, while that is being read."""

    def __init__(self, home):
        self.home = home

    def __index__(self):
        self.home.clear()
        return 0


def sabotaged():
    items = [int("1" * 3), 1]
    items.insert(0, Saboteur(items))
    return items


def make_tensors():
    i, j = vf.dims(2)
    return [
        counting(2, 3, dtype="float32"),
        counting(3),
        vf.tensor(True),
        vf.zeros((0, 2), "bfloat16"),
        vf.zeros({"N": 2, "C": 3}),
        vf.zeros((1,) * 64),
        counting(1).expand(2, 2),
        counting(2, 3, 2)[i, j],
        *(counting(2, 2).to(backend) for backend in ("packed", "meta", "sparse")),
    ]


def make_values(tensors):
    sized, unsized = vf.dims(sizes=[2, None])
    endless = []
    endless.append(endless)
    return [
        *(0, 1, -1, 2, None, True, (0,), (1, 0), [2, -1]) * 4,
        *(
            2**62,
            2**63 - 1,
            -(2**63),
            2**64,
            10**400,
            0.5,
            float("nan"),
            float("inf"),
            1j,
        ),
        *("N", "...", "float16", "sum", "packed", "", "a\0", "\udc80", "x" * 999, b"N"),
        *(..., slice(None), slice(1, None, -(2**70)), slice("a"), (), [[]], [0] * 200, endless),
        *(
            {"N": 1},
            {0: "N"},
            object(),
            Broken(),
            Liar(),
            [Broken()],
            vf.Tensor,
            Producer(tensors[0]),
        ),
        *(sized, unsized, (sized, unsized), [sized, 0], vf.dimlists(1), vf.dimlists(sizes=[2])),
        *(tensors + [tensors[:2], tuple(tensors[1:3])]) * 2,
    ]


def public_routines(owner):
    members = inspect.getmembers(owner, inspect.isroutine)
    return [f for name, f in members if not name.startswith("_") or name.startswith("__dlpack")]


def keywords_of(function):
    return [*inspect.signature(function).parameters, "N"]


OPERATORS = [operator.getitem, operator.setitem, operator.iadd, operator.pow, operator.lt]
CONVERSIONS = [
    repr,
    len,
    bool,
    float,
    list,
    memoryview,
    operator.attrgetter("names", "dims", "shape"),
]
FUNCTIONS = {
    f: keywords_of(f)
    for f in {*public_routines(vf), *public_routines(vf.Tensor)} - {vf.set_threads}
}
FUNCTIONS = sorted(FUNCTIONS.items(), key=lambda item: item[0].__qualname__)


def random_calls(tensors, values, rounds):
    """Calls everything with random arguments, and counts the calls that succeed."""
    rng, successes = random.Random(SEED), 0
    closure, dim_list = vf.closure(tensors[0].t()), vf.dimlists(1)
    others = [closure, closure.inverse, dim_list.bind, dim_list.bind_len, dim_list.__getitem__]

    def pick():
        return sabotaged() if rng.random() < 0.02 else rng.choice(values)

    for function, keywords in (
        FUNCTIONS + [(f, []) for f in OPERATORS * 4 + CONVERSIONS + others]
    ) * rounds:
        first = rng.choice(tensors) if rng.random() < 0.7 else pick()
        args = [pick() for _ in range(rng.randrange(max(len(keywords) - 1, 3)))]
        kwargs = {rng.choice(keywords): pick()} if keywords and rng.random() < 0.3 else {}
        # Python's own operators take some of these values too, and may work at length on them.
        if not keywords and function not in others and not isinstance(first, vf.Tensor):
            continue
        with contextlib.suppress(
            vf.Error, Fault, TypeError, IndexError, ValueError, AttributeError
        ):
            function(first, *args, **kwargs)
            successes += 1
    return successes


class Allocations(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("calls", "live", "largest")]


def count_allocations(work, refused=0):
    """Through the C tests' allocator, which the probe library carries."""
    library = ctypes.CDLL(os.environ["PROBE_LIBRARY"])
    library.stop_counting_allocations.restype = Allocations
    library.start_counting_allocations(ctypes.c_int64(refused))
    try:
        work()
        gc.collect()
    finally:
        counted = library.stop_counting_allocations()
    return counted


def fresh_random_calls():
    tensors = make_tensors()
    random_calls(tensors, make_values(tensors), 30)


def tour():
    """One call of each kind that makes something on the way."""
    i, j, k = vf.dims()
    rest = vf.dimlists()
    x = vf.tensor([[1, 2], [3, 4]]).rename("N", ...)
    vf.record_views(x)
    x[[1], 0] = 5
    vf.stack((x[i, j] * (i < j) + 1).max(j), k).order(k, i).tolist()
    x[rest].sum(rest).to("packed").item()
    str(vf.closure(x.unbind(0)[1]))
    memoryview(x.squeeze(dim=0))
    if hasattr(x, "__dlpack__"):
        vf.sum(Producer(x), out=Producer(vf.zeros(())))
        x.__dlpack__(copy=True)


class Robustness(TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def test_no_argument_crashes_it(self):
        tensors = make_tensors()
        self.assertGreater(random_calls(tensors, make_values(tensors), 300), 1000)

    def test_no_reference_is_gained_or_lost(self):
        tensors = make_tensors()
        values = make_values(tensors)
        shared = (
            None,
            True,
            ...,
            (),
            "",
            "N",
            "...",
            "sum",
            "float16",
            "packed",
            b"N",
            0,
            1,
            -1,
            2,
        )
        watched = [v for v in values if not any(v is s for s in shared)] + [vf.Dim, vf.Closure]
        counts = []
        for _ in range(3):
            random_calls(tensors, values, 30)
            gc.collect()
            counts.append([sys.getrefcount(value) for value in watched])
        self.assertEqual(counts[1], counts[2])

    def test_no_object_is_left_behind(self):
        blocks = array.array("q")
        for _ in range(5):
            fresh_random_calls()
            tour()
            sys._clear_type_cache()
            gc.collect()
            blocks.append(sys.getallocatedblocks())
        # The first runs fill Python's caches.
        self.assertEqual(blocks[-1], blocks[-2], blocks)

    @needs_probe
    def test_no_tensor_is_left_behind(self):
        counted = count_allocations(fresh_random_calls)
        self.assertGreater(counted.calls, 100)
        self.assertEqual(counted.live, 0)

    @needs_probe
    def test_each_of_the_library_s_allocations_may_fail(self):
        def attempt():
            with contextlib.suppress(vf.OutOfMemoryError):
                tour()

        for refused in range(1, count_allocations(tour).calls + 1):
            self.assertEqual(count_allocations(attempt, refused).live, 0, refused)

    @unittest.skipUnless(hasattr(_testcapi, "set_nomemory"), "this Python cannot fail allocations")
    def test_each_of_python_s_allocations_may_fail(self):
        def survives(refused):
            _testcapi.set_nomemory(refused, refused + 1)
            try:
                tour()
            except (MemoryError, vf.Error):
                return False
            finally:
                _testcapi.remove_mem_hooks()
            return True

        tour()
        outcomes = [survives(refused) for refused in range(1000)]
        self.assertIn(False, outcomes)
        self.assertTrue(all(outcomes[-100:]), "the tour makes more allocations than were tried")


if __name__ == "__main__":
    unittest.main()
