"""Draws the strong scaling that the cost model predicts for an FFT. It measures nothing."""

import json
import math
import subprocess
from pathlib import Path

from chart import STYLE, mark, text

SIZES = (1024, 2048, 4096, 8192)
GPUS = tuple(2**power for power in range(3, 15))
JOB = "--type complex64 --ranks-per-node 8 --memory device --transport nvshmem"
MOST_PENCIL_BYTES = 16 << 30  # The field, the spectrum and the workspace then fit in 80 GB.

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 820, 420, 70, 780, 70, 370
FASTEST, SLOWEST = 1e-4, 1.0
LINE_STYLE = ".line { fill: none; stroke: #6e7781; stroke-width: 1.5 }"


def predicted_seconds(program: Path, size: int, gpus: int) -> float:
    command = [str(program), "plan", "fft", f"--size={size}", f"--ranks={gpus}", "--json"]
    report = json.loads(subprocess.check_output(command + JOB.split()))
    return float(report["predicted_seconds"])


def x_of(gpus: int) -> float:
    return LEFT + (RIGHT - LEFT) * math.log(gpus / GPUS[0], GPUS[-1] / GPUS[0])


def y_of(seconds: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * math.log(seconds / FASTEST, SLOWEST / FASTEST))


def axes() -> list[str]:
    shapes = [text((LEFT + RIGHT) / 2, BOTTOM + 34, "GPUs", "middle")]
    for gpus in GPUS:
        shapes.append(f'<path class="grid" d="M{x_of(gpus):.1f} {TOP}V{BOTTOM}"/>')
        shapes.append(text(x_of(gpus), BOTTOM + 14, f"{gpus:,}", "middle"))
    for milliseconds in 0.1, 1, 10, 100, 1000:
        y = y_of(milliseconds / 1e3)
        shapes.append(f'<path class="grid" d="M{LEFT} {y}H{RIGHT}"/>')
        shapes.append(text(LEFT - 8, y, f"{milliseconds:g} ms", "end"))
    return shapes


def curve(program: Path, size: int) -> list[str]:
    jobs = [gpus for gpus in GPUS if 8 * size**3 / gpus <= MOST_PENCIL_BYTES]
    points = [(x_of(gpus), y_of(predicted_seconds(program, size, gpus))) for gpus in jobs]
    path = " ".join(f"{x:.1f},{y}" for x, y in points)
    return [
        f'<polyline class="line" points="{path}"/>',
        *(mark("library", x, y) for x, y in points),
        text(points[0][0] + 6, points[0][1] - 16, f"{size}³"),
    ]


def draw(program: Path) -> str:
    heading = "A model, not a measurement: one forward complex64 FFT"
    machine = "H100s, 8 to a node, each with NVLink and an NDR adapter, over NVSHMEM"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">',
            f"<title>{heading}</title>",
            f"<style>{STYLE}{LINE_STYLE}</style>",
            '<rect class="back" width="100%" height="100%"/>',
            text(16, 22, heading, "strong"),
            text(16, 42, machine),
            *axes(),
            *(shape for size in SIZES for shape in curve(program, size)),
            "</svg>\n",
        ]
    )
