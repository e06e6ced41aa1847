"""Times stock ops against the fastest of PyTorch, NumPy and Bottleneck, and can draw the result."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bottleneck
import numpy
import torch
import viewfold

from chart import draw_ratios
from timing import Ratios, speedup, start


class Workload(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    dim: int

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)} dim={self.dim}"


WORKLOADS = [
    Workload("float32", (128, 768), 1),
    Workload("float32", (128, 768), 0),
    Workload("float32", (32, 50_000), 1),
    Workload("float32", (3000, 5000), 1),
    Workload("float32", (3000, 5000), 0),
    Workload("float32", (100_000, 10), 1),
    Workload("float32", (100_000, 10), 0),
    Workload("float32", (16, 96, 35, 35), 1),
    Workload("float32", (1_500_000,), 0),
    Workload("float64", (700, 1300), 1),
    Workload("float64", (700, 1300), 0),
]

OPS = "sum mean amax argmax var nanmean logsumexp softmax cumsum median argsort".split()

# Sorting more elements than this takes the peers seconds.
MOST_TO_SORT = 2_000_000


def rivals(op: str, array: numpy.ndarray, dim: int) -> Iterator[Callable[[], Any]]:
    """Each peer's call that gives the op's result on data without NaN."""
    tensor = torch.from_numpy(array)
    stable = {"stable": True} if op == "argsort" else {}
    yield partial(getattr(torch, op), tensor, dim=dim, **stable)
    unbiased = {"ddof": 1} if op == "var" else {}
    without_nan = "nan" + op.removeprefix("nan").replace("amax", "max")
    for library, name in (numpy, op), (bottleneck, op if op == "median" else without_nan):
        if hasattr(library, name):
            yield partial(getattr(library, name), array, axis=dim, **stable, **unbiased)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", type=Path, help="write an SVG file")
    options = start(parser, "Speed over the fastest peer")
    ratios = Ratios()
    for workload in WORKLOADS:
        array = numpy.random.default_rng(1).normal(size=workload.shape).astype(workload.dtype)
        tensor = viewfold.from_dlpack(array)
        for op in OPS:
            if op not in ("median", "argsort") or array.size <= MOST_TO_SORT:
                ours = partial(getattr(tensor, op), dim=workload.dim)
                ratios.add(op, str(workload), speedup(ours, rivals(op, array, workload.dim)))
    ratios.summarise()
    if options.chart:
        options.chart.write_text(draw_ratios(ratios.groups), encoding="utf-8")


if __name__ == "__main__":
    main()
