#!/usr/bin/env python3
"""Plots a run's energy and dissipation against a reference, as SVG on standard output."""

import argparse
import math
import sys
from html import escape
from pathlib import Path

COLUMNS = ["time", "energy", "dissipation"]
WIDTH, HEIGHT = 330, 250
LEFT, TOP, GAP = 60, 70, 80
REFERENCE_STYLE = 'fill="none" stroke="#b0b0b0" stroke-width="4"'
RUN_STYLE = 'fill="none" stroke="#0b5cad" stroke-width="1.6"'

Table = dict[str, list[float]]


def read_table(path: Path) -> Table:
    """Takes the columns by their heading, or else as the first three. # starts a comment."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        sys.exit(f"plot.py: cannot read {path} as UTF-8 text: {error}")
    table: Table = {name: [] for name in COLUMNS}
    places, width = [0, 1, 2], 0
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].replace('"', "").strip().lower()
        separator = ";" if ";" in line else "\t" if "\t" in line else ","
        words = [word.strip() for word in line.split(separator)]
        words = words if len(words) > 1 else line.split()
        if not any(words):
            continue
        width = width or len(words)
        if set(COLUMNS) <= set(words):
            places = [words.index(name) for name in COLUMNS]
            continue
        try:
            values = [float(words[place]) for place in places]
        except (ValueError, IndexError):
            values = [math.nan]
        if len(words) != width or not all(0 <= value < math.inf for value in values):
            sys.exit(f"plot.py: {path}, line {number}: no {', '.join(COLUMNS)} in {line!r}")
        for name, value in zip(COLUMNS, values):
            table[name].append(value)
    if not all(any(values) for values in table.values()):
        sys.exit(f"plot.py: {path} has too few rows to plot")
    return table


def ticks(most: float) -> list[float]:
    """Round values from 0 to at least `most`."""
    decade = 10 ** math.floor(math.log10(most / 7))
    step = next(m * decade for m in (1, 2, 5, 10) if most <= 7 * m * decade)
    return [i * step for i in range(math.ceil(most / step - 1e-9) + 1)]


def label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def panel(left: int, name: str, run: Table, reference: Table) -> list[str]:
    times = ticks(max(run["time"]))
    curves = [
        [(t, value) for t, value in zip(table["time"], table[name]) if t <= times[-1]]
        for table in (reference, run)
    ]
    levels = ticks(max(value for curve in curves for _, value in curve))

    def x(time: float) -> float:
        return left + WIDTH * time / times[-1]

    def y(value: float) -> float:
        return TOP + HEIGHT * (1 - value / levels[-1])

    bottom, middle = TOP + HEIGHT, left + WIDTH / 2
    parts = [label(middle, TOP - 10, name), label(middle, bottom + 38, "time")]
    for time in times:
        parts.append(f'<path d="M{x(time):.1f} {TOP}v{HEIGHT}" stroke="#e8e8e8"/>')
        parts.append(label(x(time), bottom + 18, f"{time:g}"))
    for level in levels:
        parts.append(f'<path d="M{left} {y(level):.1f}h{WIDTH}" stroke="#e8e8e8"/>')
        parts.append(label(left - 6, y(level) + 4, f"{level:g}", "end"))
    for curve, style in zip(curves, (REFERENCE_STYLE, RUN_STYLE)):
        thinned = curve[: -1 : 1 + len(curve) // 250] + curve[-1:]
        points = " ".join(f"{x(t):.1f},{y(value):.1f}" for t, value in thinned)
        parts.append(f'<polyline points="{points}" {style}/>')
    return parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the solver's CSV file")
    parser.add_argument("reference", type=Path, help="rows of time, energy and dissipation")
    parser.add_argument("--run-label", default="this run")
    parser.add_argument("--reference-label", default="reference")
    arguments = parser.parse_args()
    run, reference = read_table(arguments.run), read_table(arguments.reference)

    width, height = LEFT + 2 * WIDTH + GAP + 20, TOP + HEIGHT + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    legend = [
        (16, RUN_STYLE, arguments.run_label),
        (34, REFERENCE_STYLE, arguments.reference_label),
    ]
    for top, style, text in legend:
        parts.append(f'<path d="M{LEFT} {top}h30" {style}/>')
        parts.append(label(LEFT + 38, top + 4, text, "start"))
    parts += panel(LEFT, "energy", run, reference)
    parts += panel(LEFT + WIDTH + GAP, "dissipation", run, reference)
    print(*parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
