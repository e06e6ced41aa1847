"""Times stock ops against the fastest of PyTorch, NumPy and Bottleneck, and can draw the result."""

import argparse
import statistics
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bottleneck
import numpy
import torch
import viewfold

from chart import draw_ratios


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


def best_seconds(call: Callable[[], Any]) -> float:
    """The best of as many calls as fit in about 0.05 s, and of three at least."""
    first = timeit.timeit(call, number=1)
    return min(first, *timeit.repeat(call, number=1, repeat=max(2, int(0.05 / first))))


def measure() -> dict[str, list[float]]:
    """For each op and workload, the fastest peer's time over ours."""
    ratios: dict[str, list[float]] = {op: [] for op in OPS}
    for workload in WORKLOADS:
        array = numpy.random.default_rng(1).normal(size=workload.shape).astype(workload.dtype)
        tensor = viewfold.from_dlpack(array)
        for op in OPS:
            if op in ("median", "argsort") and array.size > MOST_TO_SORT:
                continue
            theirs = min(map(best_seconds, rivals(op, array, workload.dim)))
            ratio = theirs / best_seconds(partial(getattr(tensor, op), dim=workload.dim))
            ratios[op].append(ratio)
            if ratio < 1:
                print(f"  slower: {op} {workload} {ratio:.2f}x", flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--chart", type=Path, help="write an SVG file")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    viewfold.set_threads(options.threads)
    capability = torch.backends.cpu.get_cpu_capability()
    print(f"\nSpeed over the fastest peer, {options.threads} thread(s), PyTorch on {capability}")
    ratios = measure()
    everything = [ratio for of_op in ratios.values() for ratio in of_op]
    for name, values in *ratios.items(), (f"all {len(everything)}", everything):
        mean = statistics.geometric_mean(values)
        print(f"  {name:10} geometric mean {mean:5.2f}x, {min(values):.2f}x to {max(values):.2f}x")
    if options.chart:
        options.chart.write_text(draw_ratios(ratios), encoding="utf-8")


if __name__ == "__main__":
    main()
