"""Times small calls of viewfold.numpy, array to scalar, beside Bottleneck's and NumPy's."""

import timeit
from collections.abc import Callable, Sequence
from typing import Any

import bottleneck
import numpy
import viewfold.numpy

PAIRS, ROUNDS = 250, 100


def best_nanoseconds(
    functions: Sequence[Callable[..., Any]], a: numpy.ndarray, b: numpy.ndarray
) -> list[float]:
    """The functions take turns, so that a busy spell of the machine slows them all."""
    timers = [timeit.Timer("f(a); f(b)", globals={"f": f, "a": a, "b": b}) for f in functions]
    rounds = [[timer.timeit(PAIRS) for timer in timers] for _ in range(ROUNDS)]
    return [min(times) / (2 * PAIRS) * 1e9 for times in zip(*rounds, strict=True)]


def main() -> None:
    print("\nnanmean of float64, in ns: viewfold.numpy, Bottleneck, NumPy; Bottleneck's over ours")
    functions = [module.nanmean for module in (viewfold.numpy, bottleneck, numpy)]
    rng = numpy.random.default_rng(1)
    for size in 10, 100, 1000:
        for lengths, other in ("one length", size), ("two lengths in turn", size + 1):
            times = best_nanoseconds(functions, rng.normal(size=size), rng.normal(size=other))
            shown = "".join(f"{time:8.0f}" for time in times)
            print(f"  {size:5} elements, {lengths:20}{shown} {times[1] / times[0]:6.2f}x")


if __name__ == "__main__":
    main()
