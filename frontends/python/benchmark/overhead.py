"""Times calls on a tiny array from Python and from C++, and prints what Python adds to each."""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable
from functools import partial

import gridloom as gl


def seconds_per_call(ctx: gl.Context, call: Callable[[], object], calls: int) -> float:
    for _ in range(2):  # The first pass warms up.
        start = time.perf_counter()
        for _ in range(calls):
            call()
        ctx.synchronize()
    return (time.perf_counter() - start) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("native", help="the build's lib/libgridloom_python_native.so")
    parser.add_argument("--framework", choices=["numpy", "torch", "cupy"], default="numpy")
    parser.add_argument("--memory", choices=["host", "device"], default="host")
    parser.add_argument("--size", type=int, default=4, help="cells along each of three axes")
    parser.add_argument("--calls", type=int, default=2000, help="in each trial")
    parser.add_argument("--trials", type=int, default=15)
    given = parser.parse_args()

    native = ctypes.CDLL(given.native).seconds_per_call
    native.restype = ctypes.c_double
    ctx = gl.Context(memory=given.memory)
    pencils = gl.Pencils(ctx, [given.size] * 3)
    x, z = pencils.along(0, halo=1), pencils.along(2)
    u, v = (gl.zeros(ctx, layout, framework=given.framework) for layout in (x, z))
    transpose, halo = gl.Transpose(ctx, x, z), gl.Halo(ctx, x, periodic=True)

    rows = [f"{ctx.size} ranks, {given.framework}, {given.memory}: medians in microseconds"]
    rows.append(f"{'':24}{'C++':>8}{'Python':>8}{'added':>8}")
    for title, operation, call in [
        ("transpose.run(u, out=v)", b"transpose", partial(transpose.run, u, out=v)),
        ("transpose.run(u)", b"transpose", partial(transpose.run, u)),
        ("halo.run(u)", b"halo", partial(halo.run, u)),
    ]:
        trials = [
            (
                native(operation, ctx.gpu is not None, given.size, given.calls),
                seconds_per_call(ctx, call, given.calls),
            )
            for _ in range(given.trials)
        ]
        cpp, python = (1e6 * statistics.median(times) for times in zip(*trials, strict=True))
        rows.append(f"{title:24}{cpp:8.2f}{python:8.2f}{python - cpp:8.2f}")
    if ctx.rank == 0:
        print(*rows, sep="\n")


if __name__ == "__main__":
    main()
