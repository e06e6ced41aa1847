"""Compares the shapes and dtypes that `viewfold import` derives with those of PyTorch.

Imports PyTorch's own list of ops, builds it with empty kernels, and calls each op on the back end
`meta` with every sample that PyTorch accepts. Views run on the host, and their elements are
compared too. It fails if any call gives a wrong result.

It runs $VIEWFOLD (default: viewfold), $CC (default: cc) and pkg-config.
"""

import argparse
import collections
import json
import os
import pathlib
import random
import re
import subprocess
import sys
import tempfile
import warnings

import torch
import torchgen
import viewfold as vf

SCHEMAS = pathlib.Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml"
SAMPLES = 400
SHAPES = [(3, 4), (4, 3, 2), (3, 1, 3), (6,)]
BUILD = """
  $VIEWFOLD generate aten.lua -o . && $VIEWFOLD scaffold aten.lua >kernels.c
  ${CC:-cc} -shared -fPIC aten.c kernels.c $(pkg-config --cflags --libs viewfold) -o aten.so
  $VIEWFOLD describe aten.lua --json
"""
TEXTS = {"reduce": ["amax", "add", "sum"], "interpolation": ["linear"], "ord": ["fro"]}
VALUES = {
    "int": [0, 1, 2, -1],
    "float": [0.5, 2.0],
    "number": [1, 2],
    "bool": [False, True],
    "List[int]": [[0], [1], [-1], [0, 1], [1, 0], [2, 1], [2, 0, 1], [3, 4], [2, 3, 4], [4, 3, 2]],
}

# These trust their callers, so PyTorch may crash on a random sample.
UNCHECKED = re.compile(r"_?(sparse|nested|sobol|mkldnn|fft_[rc]2|weight_norm|segment|masked|make)")


def shell(script, folder):
    options = {"cwd": folder, "env": {"VIEWFOLD": "viewfold", **os.environ}}
    done = subprocess.run(["sh", "-ec", script], text=True, capture_output=True, **options)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout


def build(folder):
    """Gives each overload a name of its own, since Python would otherwise choose among them."""
    text = shell(f"$VIEWFOLD import '{SCHEMAS}'", folder)
    text = re.sub(r'^((?:op|view) "\w+)\.', r"\1_OVERLOAD_", text, flags=re.M)
    (folder / "aten.lua").write_text(text)
    ops = json.loads(shell(BUILD, folder))["module"]["ops"]
    return ops, vf.load_library(str(folder / "aten.so"))


def sample_tensor(name, shape, dtype, rng):
    if name in ("index", "indices", "repeats"):
        return torch.zeros(rng.choice([shape, (2,), (1,) * len(shape)]), dtype=torch.int64)
    shape = rng.choice([shape, shape, shape[1:], (2, *shape[1:]), (2,), ()])
    return torch.rand(shape).to(dtype)


def sample_argument(argument, shape, dtype, rng):
    kind = str(argument.real_type).replace("SymInt", "int")
    optional = re.fullmatch(r"Optional\[(.*)\]", kind)
    if optional and rng.random() < 0.4:
        return None
    kind = optional[1] if optional else kind
    if kind == "Tensor":
        return sample_tensor(argument.name, shape, dtype, rng)
    if kind == "ScalarType":
        return torch.float64
    return rng.choice(TEXTS.get(argument.name, ["ortho"]) if kind == "str" else VALUES[kind])


def accepted_samples(function, dtypes):
    """Yields self, the other arguments by name, and PyTorch's results."""
    rng, rest = random.Random(0), function._schema.arguments[1:]
    for _ in range(SAMPLES):
        shape, dtype = rng.choice(SHAPES), rng.choice(dtypes)
        self = (torch.rand(shape) * 9).to(dtype)
        arguments = {each.name: sample_argument(each, shape, dtype, rng) for each in rest}
        try:
            yield self, arguments, function(self, **arguments)
        except (RuntimeError, IndexError, ValueError, TypeError):
            pass


def converted(value, backend):
    if isinstance(value, torch.Tensor):
        return vf.from_dlpack(value).to(backend)
    return str(value).removeprefix("torch.") if isinstance(value, torch.dtype) else value


def outline(results, with_elements):
    return [
        (tuple(each.shape), str(each.dtype).removeprefix("torch."), with_elements and each.tolist())
        for each in (results if isinstance(results, (tuple, list)) else [results])
    ]


def judge(op, ours, dtypes):
    """Gives a verdict, and an example of it."""
    base, _, overload = op["name"].partition("_OVERLOAD_")
    theirs = getattr(getattr(torch.ops.aten, base), overload or "default")
    backend, verdict = "host" if op["is_view"] else "meta", ("has no sample", "")
    samples = [] if UNCHECKED.match(base) else accepted_samples(theirs, dtypes)
    for self, arguments, expected in samples:
        shown = {name: getattr(value, "shape", value) for name, value in arguments.items()}
        call = f"{tuple(self.shape)} {self.dtype} {shown}"
        given = {name: converted(value, backend) for name, value in arguments.items()}
        try:
            found = outline(ours(converted(self, backend), **given), op["is_view"])
        except Exception as error:
            if "unconfirmed" in str(error) or "is not written yet" in str(error):
                return "refuses until it is confirmed or written", ""
            verdict = "refuses some calls", f"{call}: {error}"
            continue
        if found != outline(expected, op["is_view"]):
            return "wrong", f"{call}: {found}, not {outline(expected, op['is_view'])}"
        verdict = verdict if verdict[1] else ("right", "")
    return verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--dtypes", default="float32,float64", help="default: %(default)s")
    dtypes = [getattr(torch, name) for name in parser.parse_args().dtypes.split(",")]
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        ops, library = build(pathlib.Path(folder))
    counts = collections.Counter()
    for op in ops:
        verdict, example = judge(op, getattr(library, op["name"]), dtypes)
        counts["view" if op["is_view"] else "op", verdict] += 1
        if example:
            print(f"{op['name'].replace('_OVERLOAD_', '.')}: {verdict}: {example}")
    for (kind, verdict), count in sorted(counts.items()):
        print(f"{count:4} {kind}: {verdict}")
    return any(verdict == "wrong" for _, verdict in counts)


if __name__ == "__main__":
    sys.exit(main())
