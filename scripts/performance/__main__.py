"""Measures the speed goals, and rewrites the performance page's tables and its chart.

A table that cannot be measured here is left as it is.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import chart
import page
import scaling
from bench import ROOT, Bench
from tables import TABLES, measure


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/performance", description=__doc__)
    add = parser.add_argument
    add("tables", nargs="*", help=f"names, or their first words: {', '.join(TABLES)} (all)")
    add("--build", type=Path, default=ROOT / "build", help="the CMake build (build)")
    add("--program", type=Path, help="the gridloom command (the build's)")
    add("--page", type=Path, default=ROOT / "docs/performance.md", help="the chart lies beside it")
    add("--largest", type=int, metavar="N", help="for a trial: at most N cells along an axis")
    add("--samples", help="as for gridloom bench")
    add("--budget", help="as for gridloom bench")
    add("--chart-only", action="store_true", help="measure nothing")
    add("--scaling", type=Path, metavar="SVG", help="only draw the cost model's chart there")
    arguments = parser.parse_args()
    for word in arguments.tables:
        if not selected([word]):
            parser.error(f"there is no table {word}; the tables are: {', '.join(TABLES)}")
    return arguments


def selected(words: list[str]) -> list[str]:
    pattern = "|".join(re.escape(f"{word}-") for word in words)
    return [name for name in TABLES if re.match(pattern, f"{name}-")]


def save(path: Path, markdown: str) -> None:
    drawing = chart.draw(markdown)
    path.write_text(markdown, encoding="utf-8")
    path.with_suffix(".svg").write_text(drawing, encoding="utf-8")


def regenerate(arguments: argparse.Namespace) -> bool:
    """False if a benchmark failed, or if none could run."""
    names = selected(arguments.tables)
    markdown = arguments.page.read_text(encoding="utf-8")
    for name in TABLES:
        page.rows(markdown, name)  # Finds a lost marker before the long runs.
    if arguments.chart_only:
        save(arguments.page, markdown)
        return True

    program = arguments.program or arguments.build / "bin/gridloom"
    if not program.is_file():
        raise ValueError(f"{program} has not been built")
    if arguments.scaling:
        arguments.scaling.write_text(scaling.draw(program), encoding="utf-8")
        return True
    sampling = {"samples": arguments.samples, "budget": arguments.budget}
    options = [f"--{name}={value}" for name, value in sampling.items() if value]
    bench = Bench(arguments.build, program, arguments.largest, options)

    successes = []
    for name in names:
        table = TABLES[name]
        if obstacle := bench.obstacle(table.job, table.components):
            print(f"{name} is left as it is: {obstacle}", file=sys.stderr)
            continue
        print(f"Measuring {name}", file=sys.stderr)
        try:
            text = measure(table, bench)
        except subprocess.CalledProcessError:
            print(f"{name} is left as it is: the benchmark failed", file=sys.stderr)
            successes.append(False)
            continue
        # Read again, since the page may have been edited meanwhile.
        save(arguments.page, page.replaced(arguments.page.read_text(encoding="utf-8"), name, text))
        successes.append(True)
    return bool(successes) and all(successes)


if __name__ == "__main__":
    try:
        sys.exit(0 if regenerate(parse_arguments()) else 1)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"scripts/performance: {error}")
