"""Launchers, signals and forks."""

import gc
import os
import signal
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from mpi4py import MPI

import gridloom as gl
from support import WORLD, local, needs_peers, numbered, rows_and_columns

EXTENTS = (9, 8)
WHOLE = numbered(EXTENTS)


@pytest.mark.parametrize(
    ("launcher", "variables"),
    [
        ("torchrun", {"TORCHELASTIC_RUN_ID": "none", "RANK": "0", "WORLD_SIZE": "64"}),
        ("srun", {"SLURM_STEP_NUM_TASKS": "64", "SLURM_PROCID": "0"}),
    ],
)
def test_a_job_that_mpi_does_not_see_is_refused(monkeypatch, launcher, variables):
    for name in ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]:  # They say that mpiexec started this job.
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for make in [gl.Context, lambda: gl.tune(None, EXTENTS, [gl.TransposeWork(0, 1)])]:
        with pytest.raises(gl.Error, match=launcher):
            make()
    assert (gl.Context(WORLD).size, gl.Context(MPI.COMM_SELF).size) == (WORLD.size, 1)


def test_a_batch_scripts_variables_are_no_launchers(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "64")
    assert gl.Context().size == WORLD.size


@contextmanager
def signalled_soon(handler):
    before = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)


@needs_peers
@pytest.mark.parametrize("wait", ["run", "finish", "constructor", "close", "Context"])
def test_ctrl_c_ends_a_wait(wait):
    """The peers never make the call, and no timeout would end it."""
    comm = WORLD.Dup()  # It is left with a collective call that never completes.
    ctx = gl.Context(comm, timeout=0)
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, field = gl.Transpose(ctx, rows, columns), local(rows, WHOLE)
    waits = {
        "run": lambda: plan.run(field),
        "finish": lambda: (plan.start(field), plan.finish()),
        "constructor": lambda: gl.zeros(ctx, rows),
        "close": ctx.close,
        "Context": lambda: gl.Context(comm, timeout=0),
    }
    if ctx.rank == 0:
        with signalled_soon(signal.default_int_handler), pytest.raises(KeyboardInterrupt):
            waits[wait]()
    WORLD.barrier()
    if wait in ("run", "finish"):
        with pytest.raises(gl.Error, match="rank 0"):
            plan.run(field)
    WORLD.barrier()


@needs_peers
def test_a_handler_that_returns_lets_the_call_go_on():
    """The peers make the call only once rank 0's handler has run."""
    ctx, refusals = gl.Context(), []
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, field = gl.Transpose(ctx, rows, columns), local(rows, WHOLE)

    def handle(*_):
        try:
            ctx.progress()
        except gl.Error as error:
            refusals.append(str(error))
        WORLD.barrier()

    if ctx.rank == 0:
        with signalled_soon(handle):
            result = plan.run(field)
        assert "signal handler" in refusals.pop()
    else:
        WORLD.barrier()
        result = plan.run(field)
    np.testing.assert_array_equal(result, local(columns, WHOLE))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_leaves_the_job_alone():
    ctx = gl.Context()
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, out = gl.Transpose(ctx, rows, columns), gl.zeros(ctx, columns)
    field = local(rows, WHOLE)

    def refuses(call, *arguments):
        with pytest.raises(gl.Error, match="fork"):
            call(*arguments)

    child = os.fork()
    if child == 0:
        status = 1
        try:
            refuses(plan.run, field)
            with pytest.raises(gl.ArgumentError):  # That must not fail the parent's plan.
                plan.run(1.0)
            refuses(gl.zeros, ctx, rows)
            refuses(gl.Context)
            del ctx, plan, out
            gc.collect()
            status = 0
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    for one in [plan, gl.Transpose(ctx, rows, columns)]:
        np.testing.assert_array_equal(one.run(field, out), local(columns, WHOLE))
