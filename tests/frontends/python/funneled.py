"""Another thread collects contexts and plans, where only the main one may call MPI.

funneled.cpp must be preloaded.
"""

import gc
import threading
import weakref

import mpi4py

mpi4py.rc.thread_level = "funneled"

import numpy as np  # noqa: E402

import gridloom as gl  # noqa: E402
from support import local, numbered, rows_and_columns  # noqa: E402

assert mpi4py.MPI.Query_thread() == mpi4py.MPI.THREAD_FUNNELED
gc.disable()
whole = numbered((9, 8))
for ranks_per_node in (0, 1, 0):
    ctx = gl.Context(ranks_per_node=ranks_per_node)
    rows, columns = rows_and_columns(ctx, whole.shape)
    plan, out = gl.Transpose(ctx, rows, columns), gl.zeros(ctx, columns)
    np.testing.assert_array_equal(plan.run(local(rows, whole), out), local(columns, whole))
    plan.cycle, alive = [ctx, plan, out], weakref.ref(ctx)
    del ctx, plan, out
    collector = threading.Thread(target=gc.collect)
    collector.start()
    collector.join()
    assert alive() is None
