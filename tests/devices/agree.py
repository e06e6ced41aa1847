"""`agree.py PARTY OPS.json FOLDER [SEED] [CALLS]` calls a module's ops on a device and on the host.

PARTY is `library` for the back end opencl, or else the target `opencl` or `cuda`. OPS.json is from
`viewfold describe`. FOLDER has library.so, the target's files, and opencl.so or cuda.so. A call is
one of ../plain/compare.py's, for a batch that shares some of its tensors.
"""

import collections
import ctypes
import json
import math
import os
import re
import sys
from pathlib import Path

import numpy as np
import runtimes
import viewfold as vf

sys.path.insert(0, str(Path(__file__).parent.parent / "plain"))
import compare as plain

GUARD = 64
SCALARS = plain.SCALARS | {"bool": ctypes.c_int32}

# A simulator takes seconds for what a device does in microseconds.
if os.environ.get("VIEWFOLD_SMALL"):
    plain.MOST_ELEMENTS, BATCHES = 150, (2, 3)
else:
    BATCHES = (1, 2, 3, 37, 300)

tally = collections.Counter()


class Batch(plain.Call):
    def __init__(self, op, dtype, dice):
        self.batch, self.shared = [], set()
        super().__init__(op, dtype, dice)
        if op["kernel"] == "pointwise":
            return
        is_small = math.prod(length or 1 for length in self.lengths.values()) < 3000
        self.batch = [self.pick(BATCHES[: 3 + 2 * is_small])]
        given = [each for each in self.tensors if self.values[each["name"]] is not None]
        shareable = [each for each in given if not each.get("per_lane")]
        inputs = [each["name"] for each in shareable if not re.match("grad(_|$)", each["name"])]
        has_dim = any(each["role"] == "axes" for each in op["params"])
        whole = inputs[0] if has_dim or op["self"]["brackets"] is False else self.pick(inputs)
        self.shared = {name for name in inputs if name != whole and self.pick((False, True))}
        self.values |= {each["name"]: self.draw_given(each) for each in given}

    def draw_given(self, tensor):
        return self.draw_tensor(tensor | {"optional": False})

    def shape(self, tensor):
        return ([] if tensor["name"] in self.shared else self.batch) + super().shape(tensor)

    def step(self, tensor):
        is_still = tensor["name"] in self.shared or self.values[tensor["name"]] is None
        return 0 if is_still else math.prod(super().shape(tensor)) or 1

    def on(self, backend, library):
        """The results of the op on a back end, as the host has them."""

        def moved(*tensors, **arguments):
            def put(value):
                return value.to(backend) if isinstance(value, vf.Tensor) else value

            function = getattr(library, self.op["name"])
            made = function(*map(put, tensors), **{k: put(v) for k, v in arguments.items()})
            return tuple(each.to("host") for each in (made if isinstance(made, tuple) else (made,)))

        return self.in_library(type("Library", (), {self.op["name"]: staticmethod(moved)}))


class Held:
    """An array on the device, before bytes that nothing may write."""

    def __init__(self, runtime, array):
        self.runtime, self.room = runtime, np.full(array.nbytes + GUARD, 255, np.uint8)
        self.array = self.room[: array.nbytes].view(array.dtype).reshape(array.shape)
        self.array[...] = array
        self.buffer = runtime.upload(self.room)

    def take_back(self):
        self.runtime.take_back(self.buffer, self.room)
        assert (self.room[-GUARD:] == 255).all(), "it wrote outside"


def in_files(call, runtime, name, source):
    """The status, and the results."""
    scalars = [each for each in call.params if each["type"] in SCALARS]
    scalars = {each["name"]: SCALARS[each["type"]](call.values[each["name"]]) for each in scalars}
    steps = [call.step(each) for each in call.tensors if call.batch]
    sizes = [*map(ctypes.c_int64, [*map(call.lengths.get, call.given), *call.batch, *steps])]
    plan = runtimes.plan_type(int(re.search(r"_LAUNCHES (\d+)", source)[1]))()
    function = getattr(runtime.host, f"{name}_{runtime.name}_plan")
    status = function(ctypes.byref(plan), *scalars.values(), *sizes)
    results = list(call.blank_results())
    if status != 0:
        return status, results
    results = [Held(runtime, each.array) for each in results]
    held = {name: Held(runtime, each.array) for name, each in call.operands().items()}
    parameters = re.search(rf"void {name}_kernel1?\((.*?)\)", source, re.S)[1]
    last = {"scratch": np.full(plan.scratch_bytes, 255, np.uint8), "status": np.zeros(1, np.int32)}
    last = {
        key: Held(runtime, array)
        for key, array in last.items()
        if re.search(rf"\*{key}\b", parameters)
    }
    given = scalars | {name: each.buffer for name, each in held.items()}
    wanted = [
        each.buffer if call.values.get(result["gradient_of"], 0) is not None else ctypes.c_void_p()
        for each, result in zip(results, call.op["results"], strict=True)
    ]
    arguments = [
        given.get(each["name"], ctypes.c_void_p()) for each in (call.op["self"], *call.params)
    ]
    runtime.run(name, plan, [*wanted, *arguments, *sizes, *(each.buffer for each in last.values())])
    for each in (*results, *held.values(), *last.values()):
        each.take_back()
    return last["status"].array[0] if "status" in last else 0, results


def check_files(call, library, runtime, name, source):
    status, results = in_files(call, runtime, name, source)
    try:
        expected = call.on("host", library)
    except tuple(plain.STATUSES) as error:
        kinds = [codes for kind, codes in plain.STATUSES.items() if isinstance(error, kind)]
        assert status in sum(kinds, ()) or "cannot be split" in str(error), f"{status} for: {error}"
        return "refused"
    if call.may_not_fit(expected, results):
        return "refused"
    assert status == 0, f"the status is {status}"
    plain.check_values(call, results, expected)
    return "agreed"


def outcome(call, backend, library):
    try:
        return call.on(backend, library)
    except tuple(plain.STATUSES) as error:
        return type(error)


def check_library(call, library):
    expected, actual = outcome(call, "host", library), outcome(call, "opencl", library)
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual == expected, f"{actual}, but on the host {expected}"
        return "refused"
    arrays = [np.from_dlpack(each.cast("float64")).astype(each.dtype) for each in actual]
    plain.check_values(call, [plain.Guarded(array) for array in arrays], expected)
    return "agreed"


def passes(op, dtype, seed, calls, check):
    for number in range(calls):
        call = Batch(op, dtype, np.random.default_rng([seed, number, *op["name"].encode()]))
        try:
            tally[check(call)] += 1
        except (AssertionError, vf.Error) as error:
            scalars = {name: value for name, value in call.values.items() if np.isscalar(value)}
            print(f"FAILED: {op['name']}, {dtype}, call {number}", call.lengths, scalars)
            print(
                f"batch {call.batch} shares {call.shared}", *str(error).splitlines()[:7], sep="\n"
            )
            return False
    return True


def main():
    party, folder = sys.argv[1], Path(sys.argv[3]).resolve()
    seed, calls = int([*sys.argv, 1][4]), int([*sys.argv, 8, 8][5])
    module = json.loads(Path(sys.argv[2]).read_text())["module"]
    library, name = vf.load_library(str(folder / "library.so")), module["name"]
    if party == "library":
        vf.forbid_fallbacks("opencl")
    else:
        runtime = {"opencl": runtimes.OpenCL, "cuda": runtimes.Cuda}[party](folder, name)
        texts = (f"{name}_{party}.h", name + {"opencl": ".cl", "cuda": ".cu"}[party])
        source = "".join((folder / each).read_text() for each in texts)
    failures = 0
    for op in (op for op in module["ops"] if op["formula"] and not op["is_view"]):
        for index, kernel in enumerate(op["kernels"]):
            symbol = op["symbols"]["wrapper"] + (f"_{kernel['dtype']}" if index else "")

            def check(call, symbol=symbol):
                if party == "library":
                    return check_library(call, library)
                return check_files(call, library, runtime, symbol, source)

            failures += not passes(op, kernel["dtype"], seed, calls, check)
    print(dict(tally))
    assert not failures and tally["agreed"] > tally["refused"]


if __name__ == "__main__":
    main()
