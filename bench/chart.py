"""Draws speed ratios as an SVG dot plot: a row per op, a dot per workload, on a log scale."""

import math
import statistics

LEFT, TOP, ROW, OCTAVE = 100, 50, 24, 78
TICKS = [0.5, 1, 2, 4, 8, 16, 32, 64]


def x_of(ratio: float) -> float:
    return round(LEFT + OCTAVE * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]), 1)


def draw_row(name: str, ratios: list[float], y: int) -> list[str]:
    mean = x_of(statistics.geometric_mean(ratios))
    dots = [
        f'<circle cx="{x_of(ratio)}" cy="{y}" r="4" opacity="0.6" '
        f'fill="{"#c8452f" if ratio < 1 else "#2668b0"}"/>'
        for ratio in ratios
    ]
    label = f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{name}</text>'
    return [label, *dots, f'<path d="M{mean} {y - 9}v18" stroke="#111" stroke-width="2"/>']


def draw_ratios(ratios: dict[str, list[float]]) -> str:
    bottom, width = TOP + ROW * len(ratios), round(x_of(TICKS[-1])) + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="22">Speed over the fastest peer. '
        "A dot is a workload, and a bar their geometric mean.</text>",
    ]
    for tick in TICKS:
        x, colour = x_of(tick), "#555" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x} {TOP - 12}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{tick}x</text>')
    for row, (name, values) in enumerate(ratios.items()):
        parts += draw_row(name, values, TOP + ROW * row + 4)
    return "\n".join([*parts, "</svg>", ""])
