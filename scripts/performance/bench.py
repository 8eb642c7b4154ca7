"""Runs `gridloom bench`, and reads its JSON."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# A cube's side, or three extents.
Size = int | tuple[int, int, int]


@dataclass(frozen=True)
class Job:
    ranks: int
    on_gpu: bool = False

    @property
    def needs_mps(self) -> bool:
        return self.on_gpu and self.ranks > 1


@dataclass(frozen=True)
class Case:
    """One entry of the benchmark's `cases`. Times are in seconds."""

    fields: dict[str, Any]

    def fastest(self, role: str, statistic: str = "median") -> float | None:
        rivals = [each for each in self.fields["contenders"] if each["role"] == role]
        return min(rivals, key=lambda each: each["median"])[statistic] if rivals else None

    def library(self, statistic: str = "median") -> float:
        seconds = self.fastest("library", statistic)
        assert seconds is not None
        return seconds

    @property
    def over_limit(self) -> float:
        return float(self.fields["library_over_limit"])

    @property
    def per_byte(self) -> float:
        return self.library() / int(self.fields["bytes"])

    @property
    def cube(self) -> str:
        size = self.fields["size"]
        return f"{size[0]}³" if len(set(size)) == 1 else "×".join(map(str, size))


class Bench:
    """Launches each distinct run once. `reports` collects the JSON behind the answers."""

    def __init__(self, build: Path, program: Path, largest: int | None, options: list[str]) -> None:
        self.reports: list[dict[str, Any]] = []
        self._build = build
        self._program = program
        self._largest = largest
        self._options = options
        self._known: dict[tuple[Job, str], dict[str, Any]] = {}
        self._environment = dict(os.environ)
        info = self._launch(Job(1), ["info"])
        self.components = {each["name"]: each for each in info["components"]}
        # The goals are for the default settings.
        for setting in info["settings"]:
            self._environment.pop(setting["variable"], None)

    def obstacle(self, job: Job, components: tuple[str, ...]) -> str | None:
        """Why such a job cannot run here."""
        for name in ("GPU", *components) if job.on_gpu else components:
            if not self.components[name]["usable"]:
                return f"no {name}: {self.components[name]['detail']}"
        if job.needs_mps and not shutil.which("nvidia-cuda-mps-control"):
            return "nvidia-cuda-mps-control is not on the PATH"
        return None

    def capped(self, size: Size) -> str:
        """As an option's value."""
        extents = size if isinstance(size, tuple) else (size,)
        return "x".join(str(min(each, self._largest or each)) for each in extents)

    def run(
        self, job: Job, operation: str, size: Size | Sequence[Size], options: str
    ) -> list[Case]:
        """A tuple is one size, and a list several."""
        options += " --memory device" if job.on_gpu else ""
        sizes = [size] if isinstance(size, int | tuple) else size
        capped = ",".join(map(self.capped, sizes))
        line = " ".join(["bench", operation, "--size", capped, *options.split()])
        if (job, line) not in self._known:
            print(f"  mpiexec -n {job.ranks} gridloom {line}", file=sys.stderr)
            self._known[job, line] = self._launch(job, line.split() + self._options)
        self.reports.append(self._known[job, line])
        return [Case(fields) for fields in self.reports[-1]["cases"]]

    def _launch(self, job: Job, arguments: list[str]) -> dict[str, Any]:
        command = ["bash", "-c", 'source "$0" && launch "$@"', f"{ROOT}/scripts/machine.sh"]
        command += [str(self._build), str(job.ranks), str(self._program), *arguments, "--json"]
        environment = dict(self._environment)
        if job.on_gpu:
            command[:0] = [f"{ROOT}/tests/gpu/with_mps.sh", "on" if job.needs_mps else "off"]
            environment["CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"] = str(100 // job.ranks)
        # Unlike `run`, this kills nothing on an interrupt, so that the MPS daemon is still stopped.
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as process:
            output = process.communicate()[0]
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, f"gridloom {arguments[0]}")
        # Transports print their own notices around the JSON.
        return dict(json.JSONDecoder().raw_decode(output, max(output.find("{\n"), 0))[0])
