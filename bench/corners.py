"""Times small dtypes, awkward layouts and indexing against PyTorch."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from operator import add, eq, methodcaller, mul
from typing import Any

import torch
import viewfold
from torch import Tensor

from timing import Ratios, speedup, start

# A name, a function that takes either library's tensors, and its operands.
Case = tuple[str, Callable[..., Any], list[Tensor]]

ROWS, COLUMNS = 640, 896


def matrix(dtype: torch.dtype) -> Tensor:
    return (torch.rand(ROWS, COLUMNS) * 100 + 1).to(dtype)


def along_both_axes(names: str, x: Tensor) -> Iterator[Case]:
    for name in names.split():
        for dim in 0, 1:
            yield f"{name} dim={dim}", methodcaller(name, dim=dim), [x]


def arithmetic(dtype: torch.dtype) -> Iterator[Case]:
    x, y = matrix(dtype), matrix(dtype)
    yield "x + y", add, [x, y]
    yield "x * row", mul, [x, y[0]]
    yield "x * column", mul, [x, y[:, :1].contiguous()]
    yield "x * 3", lambda a: a * 3, [x]
    yield "x == y", eq, [x, y]
    yield "x + transposed", add, [x, y.t().contiguous().t()]
    yield "transposing copy", methodcaller("contiguous"), [x.t()]
    yield from along_both_axes("sum amax argmax", x)
    if dtype.is_floating_point:
        yield "x ** 1.7", lambda a: a**1.7, [x]
        yield from along_both_axes("mean softmax", x)


def masks() -> Iterator[Case]:
    x = matrix(torch.float32)
    yield "a & b", lambda a, b: a & b, [x > 50, x > 20]
    yield from along_both_axes("any sum", x > 200)


def indexing() -> Iterator[Case]:
    x, few = matrix(torch.float32), torch.tensor([5, 1, 3, 2])
    rows, entries = torch.randint(ROWS, (ROWS,)), torch.randint(COLUMNS, (ROWS, COLUMNS))
    yield "index_select", lambda a, i: a.index_select(0, i), [x, rows]
    yield "gather", lambda a, i: a.gather(1, i), [x, entries]
    yield "index_add", lambda a, i: a.index_add(0, i, a), [x, rows]
    yield "four by two subscripts", lambda a, i: a[i, :, i], [x.view(ROWS, 8, -1), few]
    table = matrix(torch.bfloat16)
    yield (
        "four rows into bfloat16",
        lambda a, i, b: a.index_add_(0, i, b),
        [table, few, table[:4] / 9],
    )


def others() -> Iterator[Case]:
    x = matrix(torch.float32)
    yield from along_both_axes("diff cummax", x)
    yield from along_both_axes("prod", x / 1e4)
    image = torch.randn(4, 48, 48, 96)
    yield "var of channel groups", lambda a: a.view(4, -1, 12, 8).var((1, 3)), [image]


def main() -> None:
    start(argparse.ArgumentParser(description=__doc__), "Corners, speed over PyTorch")
    names = "float32 bfloat16 float16 int16 uint8".split()
    groups = {name: arithmetic(getattr(torch, name)) for name in names}
    groups.update(bool=masks(), indexing=indexing(), others=others())
    ratios = Ratios()
    for group, cases in groups.items():
        for name, function, operands in cases:
            ours = partial(function, *map(viewfold.from_dlpack, operands))
            ratios.add(group, name, speedup(ours, [partial(function, *operands)]))
    ratios.summarise()


if __name__ == "__main__":
    main()
