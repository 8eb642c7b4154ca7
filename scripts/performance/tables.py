"""The tables of the performance page: their cases, their goals and their text."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from bench import Bench, Case, Job, Size

CPU = Job(2)
GPU = Job(4, on_gpu=True)
ONE_GPU_RANK = Job(1, on_gpu=True)

ABSENT = "not measured"
NETWORK = "--transport mpi --ranks-per-node 1"

# The first that a table yields is its header. The last column is the goal.
Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Goal:
    """At most one of these is set. With none, the goal is to be no slower than the baseline."""

    seconds: float = 0
    over_limit: float = 0
    faster: float = 0

    def __str__(self) -> str:
        if self.seconds:
            return f"{self.seconds * 1e6:g} µs"
        if self.over_limit:
            return f"{self.over_limit:g}× the limit"
        return f"{self.faster:g}× faster" if self.faster else "no slower"


def bold(text: str, is_miss: bool) -> str:
    return f"**{text}**" if is_miss else text


def cell(figures: Iterable[str]) -> str:
    return " / ".join(figures)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    value, unit = (seconds * 1e6, "µs") if seconds < 1e-3 else (seconds * 1e3, "ms")
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def time_of(case: Case, most: float = 0) -> str:
    return bold(duration(case.library()), 0 < most < case.library())


def ratio(value: float, most: float = 0) -> str:
    return bold(f"{value:.2f}", 0 < most < value)


def speed_up(case: Case, goal: Goal) -> str:
    baseline = case.fastest("baseline")
    if baseline is None:
        return ABSENT
    is_miss = baseline / case.library() < goal.faster
    if goal == Goal():
        slow_baseline = case.fastest("baseline", "upper_quartile") or baseline
        is_miss = case.library("lower_quartile") > slow_baseline
    return bold(f"{baseline / case.library():.2f}×", is_miss)


COMPARED = ["Case", "Time", "× copy limit", "Faster than baseline", "Goal"]


def compared(label: str, cases: list[Case], goal: Goal) -> list[str]:
    return [
        f"{cases[0].cube} {label}",
        cell(time_of(case, goal.seconds) for case in cases),
        cell(ratio(case.over_limit, goal.over_limit) for case in cases),
        cell(speed_up(case, goal) for case in cases),
        str(goal),
    ]


# The label, the benchmark, the size, its options and the goal.
Target = tuple[str, str, int, str, Goal]

CPU_TARGETS: list[Target] = [
    ("natural", "transpose", 256, "--order natural", Goal(over_limit=1.25)),
    ("contiguous", "transpose", 256, "--order contiguous", Goal(over_limit=1.25)),
    ("natural, network route", "transpose", 256, NETWORK, Goal(faster=1.4)),
    (
        "contiguous, network route",
        "transpose",
        256,
        f"--order contiguous {NETWORK}",
        Goal(faster=1.8),
    ),
    ("natural", "transpose", 64, "--order natural", Goal()),
    ("contiguous", "transpose", 64, "--order contiguous", Goal()),
    ("natural, network route", "transpose", 64, NETWORK, Goal()),
    ("halo", "halo", 64, "", Goal()),
    ("halo", "halo", 256, "", Goal()),
    ("halo, network route", "halo", 64, NETWORK, Goal()),
    ("halo, network route", "halo", 256, NETWORK, Goal()),
]

GPU_TARGETS: list[Target] = [
    ("natural", "transpose", 512, "--order natural", Goal(over_limit=1.05)),
    ("contiguous", "transpose", 512, "--order contiguous", Goal(over_limit=1.12)),
    ("own memory", "transpose", 512, "--buffers own", Goal(over_limit=1.7)),
    ("in place", "transpose", 512, "--buffers in-place", Goal(over_limit=2.2)),
    ("natural", "transpose", 64, "--order natural", Goal(seconds=55e-6)),
    ("halo", "halo", 128, "", Goal(seconds=25e-6)),
    ("halo", "halo", 512, "", Goal(seconds=80e-6)),
]

GRIDS = {CPU: "--grid 1x2,2x1", GPU: "--grid 2x2"}


def exchanges(job: Job, targets: list[Target], bench: Bench) -> Rows:
    yield COMPARED
    for label, operation, size, options, goal in targets:
        yield compared(label, bench.run(job, operation, size, f"{GRIDS[job]} {options}"), goal)


def per_byte(job: Job, even: int, odd: int, bench: Bench) -> Rows:
    yield ["Case", "Natural", "Contiguous", "Goal"]
    most = 1.25
    for sizes, element in ([even, odd], 8), ([even], 2), ([even], 4), ([even], 16):
        elements = "8" if element == 8 else f"8,{element}"
        cells = []
        for order in "natural", "contiguous":
            # A machine's speed drifts, so each case shares its job with the usual one.
            options = f"{GRIDS[job]} --order {order} --element-bytes {elements} --no-baseline"
            by_grid: dict[str, list[Case]] = {}
            for case in bench.run(job, "transpose", sizes, options):
                by_grid.setdefault(str(case.fields["grid"]), []).append(case)
            cells.append(cell(ratio(b.per_byte / a.per_byte, most) for a, b in by_grid.values()))
        yield [case.cube if element == 8 else f"{element}-byte elements", *cells, f"{most}"]


def cpu_ffts(bench: Bench) -> Rows:
    yield COMPARED
    goals = [(size, "complex128", 3.0) for size in (256, 384)]
    goals += [(size, "float64", 2.8) for size in (256, 384)]
    goals += [(size, kind, 2.3) for size in (96, 200, 315) for kind in ("complex128", "float32")]
    goals += [(251, "complex128", 0)]
    for size, kind, faster in goals:
        cases = bench.run(CPU, "fft", size, f"--grid 1x2 --type {kind}")
        yield compared(f"{kind} FFT", cases, Goal(faster=faster))


# By type and size, the most multiples of cuFFT's time: on one rank, on slabs and on pencils. 0 is
# no goal, and None no row. The two small sizes have theirs in microseconds.
GPU_FFT_GOALS: dict[str, dict[int, tuple[float | None, ...]]] = {
    "complex64": {
        64: (None, 42, 50),
        128: (None, 100, 110),
        256: (0.85, 0.90, 1.10),
        384: (0.85, 0.95, 1.10),
        500: (0.85, 1.15, 1.20),
        512: (0.85, 1.00, 1.10),
    },
    "float64": {256: (None, 1.15, 1.20)},
    "float32": {512: (None, 0, 1.20)},
    "complex128": {512: (None, 0, 1.20)},
}


def gpu_ffts(bench: Bench) -> Rows:
    yield ["Case", "Time", "× copy limit", "cuFFT 3D", "× cuFFT 3D", "Goal"]
    for kind, goals in GPU_FFT_GOALS.items():
        alone = bench.run(ONE_GPU_RANK, "fft", list(goals), f"--type {kind}")
        shared = [
            bench.run(GPU, "fft", list(goals), f"--grid {grid} --type {kind} --no-baseline")
            for grid in ("1x4", "2x2")
        ]
        for (size, limits), *cases in zip(goals.items(), alone, *shared):
            vendor = cases[0].fastest("baseline")
            for case, shape, most in zip(cases, ("one rank", "slabs", "pencils"), limits):
                if most is None:
                    continue
                goal = Goal(seconds=most * 1e-6) if size <= 128 else None
                yield [
                    f"{case.cube} {kind} FFT, {shape}",
                    time_of(case, goal.seconds if goal else 0),
                    ratio(case.over_limit),
                    duration(vendor),
                    ratio(case.library() / vendor, 0 if goal else most) if vendor else ABSENT,
                    str(goal) if goal else f"{most:.2f}" if most else "",
                ]


def operators(job: Job, bench: Bench) -> Rows:
    """What solvers call, each beside the plainer call that it should cost no more than."""
    yield ["Case", "Time", "Beside", "Its time", "Ratio", "Goal"]

    def row(label: str, case: Case, beside: str, seconds: float | None, most: float) -> list[str]:
        share = ratio(case.library() / seconds, most) if seconds else ABSENT
        goal = f"{most:.2f}" if most else ""
        return [f"{case.cube} {label}", time_of(case), beside, duration(seconds), share, goal]

    grid = "--grid 2x2" if job.on_gpu else "--grid 1x2"
    size, kept, kind = (512, 341, "complex64") if job.on_gpu else (384, 256, "float64")
    options = f"{grid} --type {kind} --no-baseline"
    full, truncated = bench.run(job, "fft", size, f"{options} --modes all,{bench.capped(kept)}")
    label = f"{kind} FFT, 2/3 of the modes"
    yield row(label, truncated, "all modes", full.library(), 0 if job.on_gpu else 1 / 1.3)

    size = 512 if job.on_gpu else 256
    bare, poisson, array = bench.run(job, "fft", size, f"{options} --multiplier none,poisson,array")
    most = 0 if job.on_gpu else 1
    yield row(f"{kind} Poisson by `convolve`", poisson, "forward and back", bare.library(), most)
    yield row(f"{kind} `convolve` with an array", array, "forward and back", bare.library(), 0)

    kinds = [kind, "float32" if job.on_gpu else "complex128"]
    for case in bench.run(job, "fft", size, f"{grid} --type {','.join(kinds)} --variant adjoint"):
        label = f"{case.fields['type']} adjoints"
        yield row(label, case, "forward and back", case.fastest("baseline"), 1.1)

    options = "--type float64 --no-baseline --axes xy --multiplier none,tridiagonal"
    for label, parts in (("whole", f"{job.ranks}x1"), ("split", f"1x{job.ranks}")):
        bare, solve = bench.run(job, "fft", (256, 256, 128), f"--grid {parts} {options}")
        yield row(f"tridiagonal solve, z {label}", solve, "x and y alone", bare.library(), 1.25)

    for case in bench.run(job, "halo", [128, 512], f"{grid} --variant sum"):
        yield row("`HaloSum`", case, "`Halo`", case.fastest("baseline"), 1.5)
    for variant, label, goal in (("unlike", "", 1.1), ("walls", ", with walls", 1.25)):
        sizes: list[Size] = [(32, 32, 16), (256, 256, 64)]
        for case in bench.run(job, "halo", sizes, f"{grid} --variant {variant}"):
            yield row(
                f"five unlike halos{label}", case, "equal ones", case.fastest("baseline"), goal
            )

    sums = bench.run(job, "reduce", 512, f"{grid} --axes xyz,xy")
    for label, case in zip(("sum", "sum over x and y"), sums):
        yield row(label, case, "a copy", case.library() / case.over_limit, 1.5)


def nvshmem_heap(bench: Bench) -> Rows:
    yield ["Case", "On NVSHMEM's heap", "On peer mappings", "Goal"]
    for label, operation, size, options, _ in GPU_TARGETS:
        if label not in ("natural", "halo"):
            continue
        options = f"{GRIDS[GPU]} {options}"
        (mapped,) = bench.run(GPU, operation, size, options)
        (case,) = bench.run(GPU, operation, size, f"{options} --transport nvshmem --no-baseline")
        time = time_of(case, 1.05 * mapped.library())
        yield [f"{case.cube} {label}", time, time_of(mapped), "within 5%"]


def nvshmem_puts(bench: Bench) -> Rows:
    yield ["Case", "Signal mode", "Barrier mode", "Host-synchronised", "Copy limit", "Goal"]
    options = f"{GRIDS[GPU]} --transport nvshmem --ranks-per-node 1 --no-mpi-baseline"
    options += " --sync signal,barrier --delay 0,200"
    for operation, size, most in (
        ("transpose", 64, 150e-6),
        ("transpose", 128, 0),
        ("transpose", 256, 0),
        ("transpose", 512, 6500e-6),
        ("halo", 128, 60e-6),
    ):
        cases = bench.run(GPU, operation, size, options)
        prompt, late = (case for case in cases if case.fields["sync"] == "signal")
        yield [
            f"{prompt.cube} {'halo' if operation == 'halo' else 'cycle'}",
            cell([time_of(prompt, most), time_of(late)]),
            cell(time_of(case) for case in cases if case.fields["sync"] == "barrier"),
            cell(duration(case.fastest("baseline")) for case in (prompt, late)),
            duration(prompt.fastest("copy_limit")),
            str(Goal(seconds=most)) if most else "",
        ]


@dataclass(frozen=True)
class Table:
    job: Job
    rows: Callable[[Bench], Rows]
    components: tuple[str, ...] = ()
    """Those of `gridloom info` that must be usable."""


TABLES = {
    "cpu-exchanges": Table(CPU, partial(exchanges, CPU, CPU_TARGETS)),
    "cpu-bytes": Table(CPU, partial(per_byte, CPU, 256, 251)),
    "cpu-ffts": Table(CPU, cpu_ffts),
    "cpu-operators": Table(CPU, partial(operators, CPU)),
    "gpu-exchanges": Table(GPU, partial(exchanges, GPU, GPU_TARGETS)),
    "gpu-bytes": Table(GPU, partial(per_byte, GPU, 512, 509)),
    "gpu-ffts": Table(GPU, gpu_ffts),
    "gpu-operators": Table(GPU, partial(operators, GPU)),
    "gpu-nvshmem-heap": Table(GPU, nvshmem_heap, ("transport nvshmem",)),
    "gpu-nvshmem-puts": Table(GPU, nvshmem_puts, ("transport nvshmem",)),
}


def provenance(table: Table, bench: Bench) -> str:
    """The hardware and the method, as the benchmark's own reports give them."""
    machine = bench.reports[-1]["machine"]
    if table.job.on_gpu:
        runtime = bench.components["GPU"]["detail"].split(";")[0]
        hardware = f"{machine['gpu']['name']} with {runtime}"
    else:
        hardware = f"{machine['cpu']} with {machine['simd']}"
    sentences = [f"{machine['ranks']} ranks on {hardware}, under {machine['mpi']}"]
    # Without its path, which means nothing to a reader.
    sentences += [bench.components[name]["detail"].split(" at ")[0] for name in table.components]
    sentences += machine["caveats"]

    timed = [
        contender
        for report in bench.reports
        for case in report["cases"]
        for contender in case["contenders"]
    ]
    counts = sorted({each["samples"] for each in timed})
    span = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
    sentences.append(f"Medians of {span} samples")
    return " ".join(f"{sentence}." for sentence in sentences)


def markdown_of(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def measure(table: Table, bench: Bench) -> str:
    """Runs a table's cases, and prints it with its goals. Returns the page's text, without them."""
    bench.reports.clear()
    header, *rows = table.rows(bench)
    print(markdown_of(header, rows), flush=True)
    figures = [[cell.replace("**", "") for cell in row[:-1]] for row in rows]
    return f"{markdown_of(header[:-1], figures)}\n\n{textwrap.fill(provenance(table, bench), 100)}"
