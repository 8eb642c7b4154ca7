import copy
import gc
import pickle
import random
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest

import gridloom as gl
from support import WORLD, assert_holds, local, needs_peers, numbered, rows_and_columns

EXTENTS = (9, 8)


def test_a_view_keeps_its_memory_alive(kit):
    ctx = gl.Context(memory=kit.memory)
    array = gl.zeros(ctx, 1 << 18, kit.dtype("float64"))
    array[...] = kit.upload(np.arange(1 << 18, dtype=float))
    view = array[1000:1010]
    del array
    gl.zeros(ctx, 1 << 18, kit.dtype("float64"))  # It would take the place of dropped memory.
    ctx.close()
    del ctx
    gc.collect()
    gl.Context(memory=kit.memory)
    assert_holds(kit, view, np.arange(1000, 1010, dtype=float))


def test_dropped_arrays_are_released(kit, ctx):
    def mappings():
        for _ in range(10):
            gl.zeros(ctx, 1 << 20, kit.dtype("float32"))
        return len(Path("/proc/self/maps").read_text().splitlines())

    before = mappings()
    assert min(mappings(), mappings()) < before + 10


def test_a_started_plan_keeps_its_arrays_until_finish():
    ctx = gl.Context()
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, whole = gl.Transpose(ctx, rows, columns), numbered(EXTENTS)
    field = local(rows, whole)
    alive = weakref.ref(field)
    result = plan.start(field)
    del field
    assert alive() is not None
    plan.finish()
    assert alive() is None
    np.testing.assert_array_equal(result, local(columns, whole))


def test_a_started_plan_keeps_temporaries_and_copies(kit, ctx):
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, whole = gl.Transpose(ctx, rows, columns), numbered(EXTENTS)
    results = plan.start(
        [kit.upload(local(rows, whole)), kit.upload(whole.T.copy()).T[rows.box.slices]]
    )
    litter = [kit.upload(np.zeros(rows.shape)) for _ in range(8)]  # It would take freed memory.
    plan.finish()
    del litter
    for result in results:
        assert_holds(kit, result, local(columns, whole))


def test_copies_share_handles_and_copy_arrays(kit):
    if kit.memory != "host":
        pytest.skip("copying an array is its framework's affair")
    ctx, whole = gl.Context(), numbered(EXTENTS)
    rows, columns = rows_and_columns(ctx, EXTENTS)
    handles = [gl.Transpose(ctx, rows, columns), gl.Halo(ctx, rows), gl.Workspace(ctx), ctx, rows]
    handles += [gl.Pencils(ctx, EXTENTS), gl.Slabs(ctx, EXTENTS)]
    u = kit.make(ctx, rows, local(rows, whole), symmetric=True)
    v = kit.make(ctx, columns, np.zeros(columns.shape), symmetric=True)
    shared, u_copy, v_copy = copy.deepcopy([handles, u, v])
    for handle, same in zip(handles, shared, strict=True):
        assert same is handle is copy.copy(handle)
        with pytest.raises(TypeError, match=f"cannot pickle a gridloom.{type(handle).__name__}"):
            pickle.dumps(handle)
    u[...] = 0
    assert_holds(kit, shared[0].run(u_copy, v_copy), local(columns, whole))
    assert_holds(kit, v, np.zeros(columns.shape))


def test_ranks_collect_in_different_orders(kit):
    dice, whole = random.Random(WORLD.rank), numbered(EXTENTS)
    for _ in range(4):
        ctx = gl.Context(memory=kit.memory)
        rows, columns = rows_and_columns(ctx, EXTENTS)
        plan, out = gl.Transpose(ctx, rows, columns), gl.zeros(ctx, columns, kit.dtype("float64"))
        plan.run(kit.make(ctx, rows, local(rows, whole), symmetric=True), out)
        assert_holds(kit, out, local(columns, whole))
        objects = [ctx, rows, plan, out, gl.Halo(ctx, rows), gl.Workspace(ctx)]
        del ctx, rows, plan, out
        dice.shuffle(objects)
        cycle = [objects.pop()]
        cycle.append(cycle)
        del cycle
        objects.clear()
        if dice.random() < 0.5:
            collector = threading.Thread(target=gc.collect)
            collector.start()
            collector.join()


@needs_peers
def test_dropping_a_started_plan_tells_the_peers():
    ctx = gl.Context()
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan = gl.Transpose(ctx, rows, columns)
    if ctx.rank == 0:
        plan.start(np.zeros(rows.shape))
        del plan
    WORLD.barrier()
    if ctx.rank > 0:
        with pytest.raises(gl.Error, match="rank 0 destroyed the plan"):
            plan.run(np.zeros(rows.shape))


@needs_peers
@pytest.mark.parametrize("wait", ["run", "finish", "constructor"])
def test_other_threads_run_while_a_call_waits(wait):
    """The peers make the call only when a second thread of rank 0 tells them to."""
    ctx = gl.Context(timeout=10)
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, whole = gl.Transpose(ctx, rows, columns), numbered(EXTENTS)
    herald = threading.Timer(0.1, WORLD.barrier)
    if ctx.rank == 0:
        herald.start()
    else:
        WORLD.barrier()

    if wait == "constructor":
        plan = gl.Transpose(ctx, rows, columns)
    if wait == "finish":
        result = plan.start(local(rows, whole))
        plan.finish()
    else:
        result = plan.run(local(rows, whole))
    np.testing.assert_array_equal(result, local(columns, whole))
    if ctx.rank == 0:
        herald.join()
