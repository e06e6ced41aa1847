"""Derives the polynomials of src/include/viewfold/detail/vector_math_*.h. It needs mpmath.

Each is the polynomial of least largest error, by Remez's exchange on a grid. The error is weighted,
so that it is the relative error of the function's final result. It is printed in half epsilons.
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from mpmath import mp  # type: ignore[import-not-found]

mp.dps = 45
Real = Any  # mpmath has no annotations
GRID = 300


class Problem(NamedTuple):
    function: Callable[[Real], Real]
    weight: Callable[[Real], Real]
    low: Real
    high: Real
    terms: int


class Point(NamedTuple):
    x: Real
    value: Real
    weight: Real


def alternating_peaks(errors: list[Real], count: int) -> list[int]:
    """The places of at most `count` largest errors whose signs alternate."""
    peaks = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def errors_of(terms: list[Real], points: list[Point]) -> list[Real]:
    return [(mp.polyval(terms[::-1], p.x) - p.value) * p.weight for p in points]


def remez(points: list[Point], count: int) -> list[Real]:
    """The exchange need not converge where a weight vanishes, so this returns its best round."""
    rounds: list[tuple[Real, list[Real]]] = []
    peaks = [int((i + 0.5) * GRID / (count + 1)) for i in range(count + 1)]
    for _ in range(14):
        chosen = [points[i] for i in peaks]
        rows = [
            [p.x**k for k in range(count)] + [(-1) ** i / p.weight] for i, p in enumerate(chosen)
        ]
        *terms, level = mp.lu_solve(mp.matrix(rows), mp.matrix([p.value for p in chosen]))
        errors = errors_of(terms, points)
        worst = max(map(abs, errors))
        rounds.append((worst, terms))
        peaks = alternating_peaks(errors, count + 1)
        if worst < abs(level) * 1.03 or len(peaks) <= count:
            break
    return min(rounds)[1]


def rounded(value: Real, bits: int) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0] if bits == 32 else value)


def fit(problem: Problem, bits: int) -> tuple[list[float], Real]:
    """The first terms are rounded one at a time, and the rest fitted again to make up for that."""
    middle, radius = (problem.low + problem.high) / 2, (problem.high - problem.low) / 2
    grid = [middle - radius * mp.cos(mp.pi * (i + 0.5) / GRID) for i in range(GRID)]
    points = rest = [Point(x, problem.function(x), problem.weight(x)) for x in grid]
    terms: list[float] = []
    for done in range(3):
        first, *others = remez(rest, problem.terms - done)
        terms.append(rounded(first, bits))
        rest = [Point(p.x, (p.value - terms[-1]) / p.x, p.weight * abs(p.x)) for p in rest]
    terms += [rounded(term, bits) for term in others]
    return terms, max(map(abs, errors_of(terms, points)))


def problems(bits: int) -> dict[str, Problem]:
    """Where a series has only every other power, its variable is the square q."""

    def by_size(single: int, double: int) -> int:
        return single if bits == 32 else double

    def over_root(function: Callable[[Real], Real], q: Real) -> Real:
        return function(mp.sqrt(q)) / mp.sqrt(q)

    def odd_tail(function: Callable[[Real], Real], high: Real, terms: int) -> Problem:
        """(f(x) - x) / x^3"""
        return Problem(
            lambda q: (over_root(function, q) - 1) / q,
            lambda q: q / over_root(function, q),
            0,
            high,
            terms,
        )

    def scaled_erfc(a: Real) -> Real:
        return (1 + 2 * a) * mp.exp(a**2) * mp.erfc(a)

    # The margins allow for the rounding of k in a range reduction.
    half_ln2, eighth_turn = mp.log(2) / 2 * mp.mpf("1.004"), (mp.pi / 4 * 1.03) ** 2
    log_range = mp.mpf("0.1716") ** 2
    return {
        "exp_tail": Problem(
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 / abs(mp.expm1(r)),
            -half_ln2, half_ln2, by_size(5, 10),
        ),
        "exp2_reduced, after 1": Problem(
            lambda f: (2**f - 1) / f,
            lambda f: abs(f) / 2**f,
            mp.mpf("-0.501"), mp.mpf("0.501"), by_size(5, 10),
        ),
        "tanh": odd_tail(mp.tanh, mp.mpf("0.64"), by_size(6, 13)),
        "erf": Problem(
            lambda a: -mp.log(mp.erfc(a)) / a - 1,
            lambda a: a * mp.erfc(a) / mp.erf(a),
            0, mp.mpf(by_size(4, 6)), by_size(9, 24),
        ),
        "erf_beside_one, whose error is absolute": Problem(
            lambda a: mp.log(mp.erfc(a)) / a,
            lambda a: a * mp.erfc(a),
            0, mp.mpf(4), 7,
        ),
        "erfc": Problem(
            lambda t: (scaled_erfc(4 * (1 + t) / (1 - t)) - 1) / ((1 + t) / 2),
            lambda t: (1 + t) / 2,
            -1, mp.mpf(by_size(45, 75)) / 100, by_size(10, 22),
        ),
        "log_reduced": Problem(
            lambda q: (2 * over_root(mp.atanh, q) - 2) / q,
            lambda q: q / 2,
            0, log_range, by_size(3, 7),
        ),
        "precise_log": Problem(
            lambda q: ((2 * over_root(mp.atanh, q) - 2) / q - mp.mpf(2) / 3) / q,
            lambda q: q**2 / 2,
            0, log_range, by_size(3, 7),
        ),
        "sine": odd_tail(mp.sin, eighth_turn, by_size(3, 6)),
        "cosine, after 1 and -1/2": Problem(
            lambda q: (mp.cos(mp.sqrt(q)) - 1 + q / 2) / q**2,
            lambda q: q**2 / mp.cos(mp.sqrt(q)),
            0, eighth_turn, by_size(3, 6),
        ),
        "atan2": odd_tail(mp.atan, mp.mpf(1), by_size(8, 20)),
    }  # fmt: skip


def main() -> None:
    for bits, digits in ((32, 24), (64, 53)):
        for name, problem in problems(bits).items():
            terms, error = fit(problem, bits)
            spelled = [f"{term:.9g}F" if bits == 32 else repr(term) for term in terms]
            print(
                f"{name}, float{bits}, error {float(error * 2**digits):.3f}: {', '.join(spelled)}"
            )


if __name__ == "__main__":
    main()
