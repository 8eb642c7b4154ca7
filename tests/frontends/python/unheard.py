"""Rank 1's last call fails on the GPU, and it only waits for the stream. That must be printed."""

import contextlib

import gridloom as gl
from support import KITS, WORLD, poisoned, rows_and_columns

kit = KITS["cupy"]("device")
ctx = gl.Context(memory="device")
rows, columns = rows_and_columns(ctx, (9, 8))
plan, field = gl.Transpose(ctx, rows, columns), kit.upload(poisoned(rows))
if ctx.rank == 0:
    WORLD.barrier()
    with contextlib.suppress(gl.ArgumentError):
        plan.run(1.0)
else:
    result = plan.run(field)
    WORLD.barrier()
    kit.download(result)
