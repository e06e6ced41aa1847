"""`compare.py OPS.lua FOLDER [SEED]` calls a module's plain kernels beside its ops in the library.

FOLDER has library.so, plain.so, and the plain header in plain/. The arguments are put in the order
that the manual gives, from `viewfold describe` alone.
"""

import collections
import ctypes
import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import viewfold as vf

CALLS, MOST_ELEMENTS, GUARD = 12, 60_000, 80

# Around the widths of vectors, tiles, blocks and the runs of a sum.
LENGTHS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 63, 65, 129, 270, 4200)
STATUSES = {IndexError: (2,), ValueError: (3, 10), TypeError: (4,)}
SCALARS = {"int": ctypes.c_int64, "float": ctypes.c_double, "bool": ctypes.c_bool}

tally = collections.Counter()


def entries_of(tensor):
    """The axes in each entry of its brackets. Without brackets a lane is the axis `index`."""
    if tensor["brackets"] is False:
        return [] if tensor.get("per_lane") else [["index"]]
    return [re.findall(r"\w+", entry) for entry in re.findall(r"\(.*?\)|\w+", tensor["brackets"])]


class Guarded:
    """An array between bytes that nothing may write, and that are NaN if they are read."""

    def __init__(self, array):
        self.room = np.full(array.nbytes + 2 * GUARD, 255, np.uint8)
        self.array = self.room[GUARD:-GUARD].view(array.dtype).reshape(array.shape)
        self.array[...] = array
        self.pointer = ctypes.c_void_p(self.room.ctypes.data + GUARD)

    def is_intact(self):
        return (self.room[:GUARD] == 255).all() and (self.room[-GUARD:] == 255).all()


class Call:
    def __init__(self, op, dtype, dice):
        self.op, self.dtype, self.dice = op, dtype, dice
        self.params = [each for each in op["params"] if each["role"] == "plain"]
        self.tensors = [op["self"], *(each for each in self.params if each["type"] == "tensor")]
        self.rules = {axis["name"]: axis["length"] for axis in op["axes"]}
        givers = [each for each in self.tensors if not re.match("grad(_|$)", each["name"])]
        axes = [axis for each in givers for entry in entries_of(each) for axis in entry]
        self.given = [axis for axis in dict.fromkeys(axes) if axis not in self.rules]
        self.draw_lengths()
        while math.prod(
            length or 1 for length in self.lengths.values()
        ) > 30 * MOST_ELEMENTS or any(
            math.prod(self.shape(each)) > MOST_ELEMENTS for each in self.tensors
        ):
            self.draw_lengths()
        self.values |= {each["name"]: self.draw_tensor(each) for each in self.tensors}

    def pick(self, choices):
        return choices[self.dice.integers(len(choices))]

    def draw_lengths(self):
        choices = {
            "int": (0, 1, 1, 2, 2, 3, 5, 9, -1),
            "float": (0.25, 0.5, 1.5),
            "bool": (False, True),
        }
        scalars = [each for each in self.params if each["type"] in choices]
        self.values = {each["name"]: self.pick(choices[each["type"]]) for each in scalars}
        usual = LENGTHS[: self.pick((5, 11, len(LENGTHS)))]
        self.lengths = {axis: self.pick(usual) * (self.dice.random() > 0.03) for axis in self.given}
        for _ in self.rules:
            for axis, rule in self.rules.items():
                self.lengths[axis] = self.evaluate(rule)

    def evaluate(self, rule):
        text = re.sub("/+", "//", re.sub(r"#(\w+)", r"lengths['\1']", rule))
        size = math.prod(
            self.lengths.get(axis, 0) for entry in entries_of(self.op["self"]) for axis in entry
        )
        try:
            return max(eval(text, {"size": size, "lengths": self.lengths} | self.values), 0)
        except (KeyError, ZeroDivisionError):
            return 0

    def shape(self, tensor):
        return [math.prod(self.lengths[axis] for axis in entry) for entry in entries_of(tensor)]

    def draw_tensor(self, tensor):
        dtype, shape = tensor["dtype"] or self.dtype, self.shape(tensor)
        if tensor.get("optional") and self.pick((False, False, True)):
            return None
        if dtype in ("int8", "uint8") and self.pick((False, True)):
            return self.dice.integers(0, 256, shape).astype(dtype)
        if not dtype.startswith("float"):
            items = np.array(self.dice.integers(0, self.pick((1, 2, 6)), shape), dtype)
            # The sine of a huge angle depends on how that was rounded.
            is_periodic = re.search(r"\b(sin|cos|tan)\(", self.op["formula"])
            if dtype == "int64" and items.size and not is_periodic and self.pick((False, True)):
                items.flat[0] = self.pick((-1, 2**32 + 1))
            return items
        items = np.array(self.dice.integers(-8, 9, shape) / 4, dtype)
        if items.size and self.dice.random() < 0.1:
            items.flat[self.dice.integers(items.size)] = np.nan
        return items

    def in_library(self, library):
        def wrapped(value):
            if not isinstance(value, np.ndarray):
                return value
            tensor = vf.from_dlpack(value.astype("uint8" if value.dtype == bool else value.dtype))
            return tensor.cast("bool") if value.dtype == bool else tensor

        arguments = {name: wrapped(value) for name, value in self.values.items()}
        if any(each["role"] == "axes" for each in self.op["params"]):
            arguments["dim"] = -1
        made = getattr(library, self.op["name"])(
            arguments.pop(self.op["self"]["name"]), **arguments
        )
        return made if isinstance(made, tuple) else (made,)

    def blank_results(self):
        by_name = {each["name"]: each for each in self.tensors}
        for result in self.op["results"]:
            like = by_name.get(result["gradient_of"], result)
            widens = self.op["integers"] and "int" in self.dtype and self.dtype != "uint64"
            dtype = like["dtype"] if like is result or "float" in (like["dtype"] or "") else None
            yield Guarded(np.ones(self.shape(like), dtype or ("int64" if widens else self.dtype)))

    def in_plain(self, plain, name, results, operands):
        arguments = [each.pointer for each in results]
        for each in (self.op["self"], *self.params):
            value = self.values[each["name"]]
            if each["name"] in operands:
                arguments.append(operands[each["name"]].pointer)
            else:
                arguments.append(None if value is None else SCALARS[each["type"]](value))
        lengths = [ctypes.c_int64(self.lengths[axis]) for axis in self.given]
        scratch = self.scratch(plain, name + "_scratch", lengths)
        status = getattr(plain, name)(*arguments, *lengths, scratch.pointer)
        assert all(each.is_intact() for each in (*results, *operands.values(), scratch)), (
            "it wrote outside"
        )
        return status

    def scratch(self, plain, name, lengths):
        size = 0
        if hasattr(plain, name):
            used = re.findall(r"(?<![#\w])\w+", " ".join(self.rules.values()))
            params = [self.values[each["name"]] for each in self.params if each["name"] in used]
            getattr(plain, name).restype = ctypes.c_ssize_t
            size = getattr(plain, name)(*map(ctypes.c_int64, params), *lengths)
        return Guarded(np.full(max(size, 0), 255, np.uint8))

    def may_not_fit(self, expected, results):
        """Only the library can promote a dtype, or try whether a position fits."""
        positions = re.search(r"\barg(min|max)\(", self.op["formula"])
        return any(
            own.array.dtype != tensor.dtype
            or (positions and tensor.dtype == "int8" and self.lengths["index"] > 127)
            for own, tensor in zip(results, expected, strict=True)
        )

    def operands(self):
        arrays = {each["name"]: self.values[each["name"]] for each in self.tensors}
        return {name: Guarded(array) for name, array in arrays.items() if array is not None}


def check_values(call, results, expected):
    """A float may be rounded otherwise. So may one that then becomes an integer."""
    for result, own, tensor in zip(call.op["results"], results, expected, strict=True):
        if result["gradient_of"] and call.values[result["gradient_of"]] is None:
            continue
        wanted = np.from_dlpack(tensor.cast("float64"))
        assert (own.array.dtype, own.array.size) == (tensor.dtype, wanted.size), result["name"]
        largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        precision = {"float16": 1e-3, "float32": 2e-4, "float64": 1e-10}.get(tensor.dtype, 0)
        precision = max(precision, 2e-4 * (call.dtype == "float32")) if precision else 0
        slack = "round(" in call.op["formula"] and not precision
        actual = own.array.astype("float64").reshape(wanted.shape)
        np.testing.assert_allclose(
            actual, wanted, 0, precision * largest + slack, err_msg=result["name"]
        )


def check_in_place(call, plain, name, comment, results):
    for index, result in enumerate(call.op["results"]):
        allowed = re.search(rf"\b{result['name']} may be the same as ([^.]*)", comment)
        for operand in call.operands().keys() & re.findall(r"\w+", allowed[1] if allowed else ""):
            operands, again = call.operands(), list(call.blank_results())
            again[index] = operands[operand]
            assert call.in_plain(plain, name, again, operands) == 0
            for a, b in zip(again, results, strict=True):
                np.testing.assert_array_equal(
                    a.array.ravel(), b.array.ravel(), f"in place of {operand}"
                )
            tally["in place"] += 1


def check_call(call, library, plain, name, comment):
    results = list(call.blank_results())
    status = call.in_plain(plain, name, results, call.operands())
    try:
        expected = call.in_library(library)
    except tuple(STATUSES) as error:
        allowed = [
            code for kind, codes in STATUSES.items() if isinstance(error, kind) for code in codes
        ]
        assert status in allowed or "cannot be split" in str(error), f"{status} for: {error}"
        assert status == 0 or all((each.array == 1).all() for each in results), "it wrote a result"
        tally["refused"] += 1
        return
    if call.may_not_fit(expected, results):
        assert status == 4, f"the status is {status}"
        return
    assert status == 0, f"the status is {status}"
    check_values(call, results, expected)
    check_in_place(call, plain, name, comment, results)
    tally["agreed"] += 1


def passes(op, dtype, seed, *context):
    for number in range(CALLS):
        call = Call(op, dtype, np.random.default_rng([seed, number, *op["name"].encode()]))
        try:
            check_call(call, *context)
        except AssertionError as error:
            scalars = {name: value for name, value in call.values.items() if np.isscalar(value)}
            print(f"FAILED: {op['name']}, {dtype}, call {number}", call.lengths, scalars)
            print(*str(error).splitlines()[:7], sep="\n")
            return False
    return True


def main():
    path, folder, seed = sys.argv[1], Path(sys.argv[2]).resolve(), int([*sys.argv, 1][3])
    described = subprocess.run(
        ["viewfold", "describe", "--json", path], check=True, capture_output=True
    )
    module = json.loads(described.stdout)["module"]
    library, plain = vf.load_library(str(folder / "library.so")), ctypes.CDLL(folder / "plain.so")
    header = (folder / "plain" / f"{module['name']}.h").read_text()
    failures = 0
    for op in (op for op in module["ops"] if op["formula"] and not op["is_view"]):
        first = op["symbols"]["wrapper"]
        comment = header[: header.index(f"int {first}(")].rsplit("/*", 1)[1]
        for index, kernel in enumerate(op["kernels"]):
            name = f"{first}_{kernel['dtype']}" if index else first
            failures += not passes(op, kernel["dtype"], seed, library, plain, name, comment)
    print(dict(tally))
    assert not failures and tally["agreed"] > tally["refused"]


if __name__ == "__main__":
    main()
