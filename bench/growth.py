"""Grows one size of each op of axes.lua ten times, and prints how many times longer it takes.

An op that costs the sum of two sizes barely slows when the smaller one grows. One that costs their
product slows ten times.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
import viewfold
from torch import Tensor

from timing import Call, best_seconds, speedup, start

Case = Callable[[int], Call]


def call(function: Any, *arguments: Tensor | int) -> Call:
    given = [viewfold.from_dlpack(a) if isinstance(a, Tensor) else a for a in arguments]
    return partial(function, *given)


def windows(ops: Any) -> Iterator[tuple[str, Case]]:
    series = torch.randn(200_000)
    for statistic in ("sum", "mean", "var", "amax", "amin"):
        name = f"moving_{statistic}"
        forward, backward = getattr(ops, name), getattr(ops, f"{name}_backward")
        yield f"{name}: the window", lambda n, f=forward: call(f, series, 100 * n)
        yield "  its gradient", lambda n, f=backward: call(f, series, series, 100 * n)


def groups(ops: Any) -> Iterator[tuple[str, Case]]:
    x, rows = torch.randn(200_000), torch.randn(20_000, 64)

    def labels(count: int, like: Tensor) -> Tensor:
        return torch.randint(count, (len(like),))

    yield "group_mean: the groups", lambda n: call(ops.group_mean, x, labels(100 * n, x), 100 * n)
    yield (
        "  its gradient",
        lambda n: call(ops.group_mean_backward, x, x[: 100 * n], labels(100 * n, x), 100 * n),
    )
    yield (
        "look_up's gradient: the rows",
        lambda n: call(ops.look_up_backward, rows[: 100 * n], rows, labels(100 * n, rows)),
    )


def others(ops: Any) -> Iterator[tuple[str, Case]]:
    step = torch.tensor(7)
    yield "turn: the heads, from 1", lambda n: call(ops.turn, torch.randn(n, 2048), step)
    yield (
        "has_negative: what follows the first",
        lambda n: call(ops.has_negative, -torch.ones(100 * n, 1000)),
    )


def both_products(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients of a @ b, if that of its result is a."""
    return a @ b.T, a.T @ a


def against_pytorch(ops: Any) -> Iterator[tuple[str, Call, Call]]:
    """The ops whose point is a constant factor, at two sizes."""
    for n in (1, 10):
        q = torch.randint(-128, 128, (200 * n, 64, 32), dtype=torch.int8)
        scale, floats = torch.rand(200 * n, 64), q.float().flatten(1)
        ours = call(ops.byte_product, q, scale, q[0])
        yield (
            f"byte_product, {200 * n} rows, against float32",
            ours,
            partial(torch.mv, floats, floats[0]),
        )
        a, b = torch.randn(100 * n, 256), torch.randn(256, 256)
        yield f"matmul, {100 * n} rows", call(viewfold.matmul, a, b), partial(torch.mm, a, b)
        yield (
            "  its gradient",
            call(viewfold.matmul_backward, a, a, b),
            partial(both_products, a, b),
        )
        direct = partial(torch.cdist, a, b, compute_mode="donot_use_mm_for_euclid_dist")
        yield f"distances, {100 * n} leading rows", call(ops.distances, a, b), direct
        heads = [torch.randn(1, 1, 200 * n, 64) for _ in range(3)]
        fused = partial(torch.nn.functional.scaled_dot_product_attention, *heads, scale=1)
        yield f"attention, length {200 * n}", call(ops.attention, *heads), fused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="axes.lua, compiled")
    ops = viewfold.load_library(start(parser, "Named axes").library)
    for name, case in (*windows(ops), *groups(ops), *others(ops)):
        small, large = best_seconds(case(1)), best_seconds(case(10))
        print(f"  {name:40} {small * 1e6:8.1f} us, then {large / small:5.2f} times that")
    for name, ours, theirs in against_pytorch(ops):
        print(f"  {name:40} {speedup(ours, [theirs]):5.2f}x PyTorch's speed")


if __name__ == "__main__":
    main()
