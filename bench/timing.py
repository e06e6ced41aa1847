"""What the benchmarks in Python share: the clock, the flags and the summary."""

import argparse
import ctypes
import statistics
import timeit
from collections.abc import Callable, Iterable
from typing import Any

import torch
import viewfold

Call = Callable[[], Any]

ROUNDS, SECONDS = 3, 0.02


def best_seconds(call: Call) -> float:
    first = timeit.timeit(call, number=1)
    return min(first, *timeit.repeat(call, number=1, repeat=max(1, int(SECONDS / first))))


def speedup(ours: Call, rivals: Iterable[Call]) -> float:
    """The best time of any rival over ours. All take turns, so that a busy spell slows them all."""
    calls = [ours, *rivals]
    rounds = [[best_seconds(call) for call in calls] for _ in range(ROUNDS)]
    mine, *theirs = (min(times) for times in zip(*rounds, strict=True))
    return min(theirs) / mine


def keep_freed_memory() -> None:
    """Makes glibc's malloc keep all that is freed, so that no library faults its results in."""
    trim_threshold, mmap_max = -1, -4
    mallopt = ctypes.CDLL(None).mallopt
    if not (mallopt(trim_threshold, 2**31 - 1) and mallopt(mmap_max, 0)):
        raise SystemExit("--keep-freed needs glibc's malloc")


def start(parser: argparse.ArgumentParser, title: str) -> argparse.Namespace:
    """Reads the flags, with --threads among them, and prints a heading."""
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--keep-freed", action="store_true", help="let the peers reuse memory too")
    options = parser.parse_args()
    if options.keep_freed:
        keep_freed_memory()
        title += ", freed memory kept for all"
    torch.manual_seed(1)
    torch.set_num_threads(options.threads)
    viewfold.set_threads(options.threads)
    capability = torch.backends.cpu.get_cpu_capability()
    print(f"\n{title}, {options.threads} thread(s), PyTorch on {capability}")
    return options


class Ratios:
    """Gathers speed ratios by group, and names each case that we lose."""

    def __init__(self) -> None:
        self.groups: dict[str, list[float]] = {}

    def add(self, group: str, case: str, ratio: float) -> None:
        self.groups.setdefault(group, []).append(ratio)
        if ratio < 1:
            print(f"  slower: {group} {case} {ratio:.2f}x", flush=True)

    def summarise(self) -> None:
        everything = [ratio for group in self.groups.values() for ratio in group]
        for name, values in *self.groups.items(), (f"all {len(everything)}", everything):
            mean = statistics.geometric_mean(values)
            print(
                f"  {name:16} geometric mean {mean:5.2f}x, {min(values):.2f}x to {max(values):.2f}x"
            )
