"""Draws the chart from the page's own tables, so that it also shows those of another machine."""

import math
import re
from dataclasses import dataclass
from html import escape

import page

PANELS = {
    "CPU, the worse of the grids": ("cpu-exchanges", "cpu-ffts"),
    "GPU": ("gpu-exchanges", "gpu-ffts"),
}

WIDTH, LEFT, RIGHT, PITCH = 820, 295, 780, 22

# The chart has its own background, since a page's theme need not be the one that the query finds.
STYLE = """
text { fill: #1f2328; font: 13px sans-serif }
.back { fill: #ffffff } .grid { stroke: #e1e4e8 }
.library { fill: #0b5cad }
.baseline { fill: #ffffff; stroke: #6e7781; stroke-width: 2 }
.strong { font-weight: bold } .end { text-anchor: end } .middle { text-anchor: middle }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .back { fill: #0d1117 } .grid { stroke: #30363d }
  .library { fill: #58a6ff } .baseline { fill: #0d1117; stroke: #9198a1 }
}
"""

LEGEND = {"library": "Gridloom", "baseline": "baseline"}


@dataclass(frozen=True)
class Line:
    label: str
    time: float
    marks: dict[str, float]
    """By the keys of `LEGEND`, in multiples of the copy limit, as `time` is."""


def numbers(cell: str) -> list[float]:
    return [float(number) for number in re.findall(r"\d+\.?\d*", cell)]


def line_of(row: dict[str, str]) -> Line | None:
    times = numbers(row["× copy limit"])
    if not times:
        return None
    grid = times.index(max(times))
    time = times[grid]
    marks = {}
    if speed_ups := numbers(row.get("Faster than baseline", "")):
        marks["baseline"] = time * speed_ups[grid]
    elif slow_downs := numbers(row.get("× cuFFT 3D", "")):
        marks["baseline"] = time / max(slow_downs[0], 0.01)
    marks["library"] = time
    # A ratio that was rounded to 0 has no place on a logarithmic axis.
    return Line(row["Case"], time, {kind: max(at, 0.01) for kind, at in marks.items()})


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text class="{style}" x="{x:.0f}" y="{y + 4:.0f}">{escape(words)}</text>'


def mark(kind: str, x: float, y: float) -> str:
    return f'<circle class="{kind}" cx="{x:.1f}" cy="{y}" r="4.5"/>'


def panel(title: str, lines: list[Line], top: int) -> list[str]:
    places = [math.log2(at) for line in lines for at in line.marks.values()]
    low, high = math.floor(min(0, *places)), math.ceil(max(1, *places))

    def x_of(multiple: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(multiple) - low) / (high - low)

    shapes = [text(16, top, title, "strong")]
    for multiple in (2.0**power for power in range(low, high + 1, math.ceil((high - low) / 8))):
        x = x_of(multiple)
        shapes.append(text(x, top, f"{multiple:g}×", "middle"))
        shapes.append(f'<path class="grid" d="M{x:.1f} {top + 11}v{PITCH * len(lines)}"/>')
    for index, line in enumerate(lines, start=1):
        y = top + PITCH * index
        shapes.append(text(16, y, line.label))
        shapes.append(text(LEFT - 16, y, f"{line.time:.2f}", "end"))
        shapes.append(f'<path class="grid" d="M{LEFT} {y}H{RIGHT}"/>')
        shapes += [mark(kind, x_of(at), y) for kind, at in line.marks.items()]
    return shapes


def draw(markdown: str) -> str:
    heading = "Time, in multiples of the copy limit"
    shapes = [text(16, 22, heading, "strong")]
    x = 370
    for kind, words in LEGEND.items():
        shapes += [mark(kind, x, 22), text(x + 12, 22, words)]
        x += 44 + 7 * len(words)
    top = 60
    for title, names in PANELS.items():
        rows = [row for name in names for row in page.rows(markdown, name)]
        if lines := [line for row in rows if (line := line_of(row))]:
            shapes += panel(title, lines, top)
            top += PITCH * (len(lines) + 2)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top - PITCH}">',
            f"<title>{heading}</title>",
            f"<style>{STYLE}</style>",
            '<rect class="back" width="100%" height="100%"/>',
            *shapes,
            "</svg>\n",
        ]
    )
