"""Regenerates a copy of the performance page at tiny sizes, on the host and on the stand-in GPU.

Usage: performance_test.py BUILD_DIR HAS_NVSHMEM
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import chart
from bench import Case
from pages import ROOT, read
from tables import Goal, compared

BUILD = Path(sys.argv.pop(1))
HAS_NVSHMEM = sys.argv.pop(1) == "1"
PAGE = ROOT / "docs/performance.md"


def parts(text):
    return dict(re.findall(r"<!-- ([\w-]+) -->(.*?)<!-- /", text, re.DOTALL))


def case(library, baseline):
    """The copy limit is 1 ms, and quartiles lie 0.1 ms from the medians."""
    contenders = [
        {"role": role, "median": time, "lower_quartile": time - 1e-4, "upper_quartile": time + 1e-4}
        for role, time in (("library", library), ("baseline", 1), ("baseline", baseline))
    ]
    return Case({"size": [9] * 3, "library_over_limit": library / 1e-3, "contenders": contenders})


class Figures(unittest.TestCase):
    def test_only_misses_are_bold(self):
        cases = [case(2e-3, 6e-3), case(4e-3, 3.9e-3), case(5e-3, 4e-3)]
        for goal, expected in {
            Goal(seconds=4.5e-3): "2.00 ms / 4.00 ms / **5.00 ms**",
            Goal(over_limit=3): "2.00 / **4.00** / **5.00**",
            Goal(faster=1.5): "3.00× / **0.97×** / **0.80×**",
            Goal(): "3.00× / 0.97× / **0.80×**",
        }.items():
            self.assertEqual(
                [cell for cell in compared("", cases, goal) if "*" in cell], [expected]
            )

    def test_the_chart_shows_the_worse_grid_in_multiples_of_the_limit(self):
        row = {"Case": "", "× copy limit": "2 / 3", "Faster than baseline": "4× / 1.5×"}
        self.assertEqual(chart.line_of(row).marks, {"library": 3, "baseline": 4.5})

    def test_the_chart_is_that_of_the_page(self):
        is_current = chart.draw(read(PAGE)) == read(PAGE.with_suffix(".svg"))
        self.assertTrue(is_current, "run python3 scripts/performance --chart-only")


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.page = Path(shutil.copy(PAGE, self.folder))
        self.log = self.folder / "log"
        self.script("nvidia-cuda-mps-control", f'echo "${{1:-$(cat)}}" >>{self.log}')

    def script(self, name, body):
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def regenerate(self, program, *tables):
        """Returns the exit status, and the tables that have changed. Nothing else may."""
        command = [sys.executable, "-B", ROOT / "scripts/performance", *tables, "--build", BUILD]
        command += ["--program", program, "--page", self.page]
        command += ["--largest=8", "--samples=1", "--budget=0"]
        environment = os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        # The first hides a real GPU, and the second would fail if it reached a benchmark.
        environment |= {"CUDA_VISIBLE_DEVICES": "-1", "GRIDLOOM_TRANSPORT": "nccl"}
        status = subprocess.call(command, env=environment)

        text, old = read(self.page), parts(read(PAGE))
        changed = {name: part for name, part in parts(text).items() if part != old[name]}
        for name, part in changed.items():
            text = text.replace(part, old[name])
        self.assertEqual(text, read(PAGE))
        return status, changed

    def assert_measured(self, changed, names):
        self.assertEqual(list(changed), names)
        for name, part in changed.items():
            self.assertRegex(part, r"\| 8³.* \| \d")
            self.assertNotRegex(part, r"Goal|\*\*")
            self.assertIn("Medians of 1 samples", " ".join(part.split()), name)
        drawing = ElementTree.parse(self.page.with_suffix(".svg"))
        self.assertIn("8³ natural", drawing.getroot().itertext())

    def test_without_a_gpu_only_the_cpu_part_changes(self):
        status, changed = self.regenerate(BUILD / "bin/gridloom")
        self.assertEqual(status, 0)
        self.assert_measured(changed, ["cpu-exchanges", "cpu-bytes", "cpu-ffts", "cpu-operators"])
        self.assertFalse(self.log.exists())

    def test_the_gpu_part_has_a_daemon_for_four_ranks_and_none_for_one(self):
        standin = BUILD / "bin/gridloom_cli_standin"
        program = self.script("logged", f'echo $1 >>{self.log}\nexec {standin} "$@"')
        status, changed = self.regenerate(program, "gpu-exchanges", "gpu-ffts", "gpu-nvshmem")
        self.assertEqual(status, 0)
        names = ["gpu-exchanges", "gpu-ffts"]
        names += ["gpu-nvshmem-heap", "gpu-nvshmem-puts"] if HAS_NVSHMEM else []
        self.assert_measured(changed, names)
        self.assertNotIn("not measured", changed["gpu-ffts"])
        alone = " ".join(read(self.log).split()).replace("-d bench bench bench bench quit", "")
        self.assertEqual(alone.split(), ["info", *4 * ["bench"]])

    def test_a_failed_benchmark_changes_nothing_and_stops_its_daemon(self):
        standin = BUILD / "bin/gridloom_cli_standin"
        program = self.script("failing", f'[ $1 = info ] && exec {standin} "$@"')
        self.assertEqual(self.regenerate(program, "gpu-bytes"), (1, {}))
        self.assertEqual(read(self.log).split(), ["-d", "quit"])

    def test_an_unknown_table_is_refused(self):
        self.assertEqual(self.regenerate(BUILD / "bin/gridloom", "cpu-f"), (2, {}))


if __name__ == "__main__":
    unittest.main()
