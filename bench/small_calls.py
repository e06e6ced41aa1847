"""Times small calls of viewfold.numpy, array to scalar, beside Bottleneck's and NumPy's."""

import timeit
from collections.abc import Callable, Sequence
from typing import Any

import bottleneck
import numpy
import viewfold.numpy

CALLS, ROUNDS = 500, 100


def best_nanoseconds(functions: Sequence[Callable[..., Any]], array: numpy.ndarray) -> list[float]:
    """The functions take turns, so that a busy spell of the machine slows them all."""
    timers = [timeit.Timer("f(a)", globals={"f": function, "a": array}) for function in functions]
    rounds = [[timer.timeit(CALLS) for timer in timers] for _ in range(ROUNDS)]
    return [min(times) / CALLS * 1e9 for times in zip(*rounds, strict=True)]


def main() -> None:
    print("\nnanmean of float64, in ns: viewfold.numpy, Bottleneck, NumPy; ours over Bottleneck's")
    for size in 10, 100, 1000:
        array = numpy.random.default_rng(1).normal(size=size)
        times = best_nanoseconds([m.nanmean for m in (viewfold.numpy, bottleneck, numpy)], array)
        shown = "".join(f"{time:8.0f}" for time in times)
        print(f"  {size:5} elements {shown} {times[0] / times[1]:6.2f}x")


if __name__ == "__main__":
    main()
