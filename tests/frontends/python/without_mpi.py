"""A job that no MPI launcher starts.

python without_mpi.py                 starts its own ranks, and also loses one
torchrun ... without_mpi.py [device]  takes torch.distributed's
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import gridloom as gl

EXTENTS = (12, 10, 7)
WHOLE = np.random.default_rng(1).standard_normal(EXTENTS)


def assert_no_mpi():
    initialized = ctypes.c_int(1)
    ctypes.CDLL(gl._core.__file__).MPI_Initialized(ctypes.byref(initialized))
    assert initialized.value == 0
    assert "mpi4py.MPI" not in sys.modules


def exercise(ctx, folder, put=np.asarray, get=np.asarray):
    pencils = gl.Pencils(ctx, EXTENTS, ranks=(-1, -1))
    x, z = pencils.along(0), pencils.along(2, halo=1)
    u = put(WHOLE[x.box.slices].copy())

    v = gl.Transpose(ctx, x, z).run(u)
    gl.Halo(ctx, z, periodic=True).run(v)
    grown = tuple(slice(lo, hi + 2) for lo, hi in zip(*z.box))
    assert np.array_equal(get(v), np.pad(WHOLE, 1, "wrap")[grown])

    fft = gl.Fft(ctx, x, np.complex128)
    modes = fft.forward(put(WHOLE[x.box.slices] + 0j))
    assert np.allclose(get(modes), np.fft.fftn(WHOLE)[fft.spectrum.box.slices])

    path = Path(folder) / "u.npy"
    gl.save(ctx, path, z, v)
    assert np.array_equal(np.load(path), WHOLE)
    assert np.array_equal(get(gl.load(ctx, path, x, out=0 * u)), WHOLE[x.box.slices])

    assert np.array_equal(get(gl.gather(ctx, x, u, root=None)), WHOLE)

    for needs_mpi in [lambda: ctx.comm, lambda: x.comm(1)]:
        with pytest.raises(gl.Error, match="without MPI") as refusal:
            needs_mpi()
        assert refusal.value.kind == "unsupported"
    assert_no_mpi()


def be_a_rank(rank, pipes, folder):
    def all_gather(mine):
        for pipe in pipes[rank]:
            pipe.put(mine)
        return [row[rank].get() for row in pipes]

    bootstrap = gl.Bootstrap(rank, len(pipes), all_gather)
    with pytest.raises(gl.ArgumentError, match=r"rank 1: .*'threds'"):
        gl.Context(bootstrap, **({"threds": 2} if rank == 1 else {}))
    with pytest.raises(gl.ArgumentError, match="must return a list of bytes"):
        gl.Context(gl.Bootstrap(0, 1, lambda mine: [mine.decode(errors="replace")]))
    with pytest.raises(ZeroDivisionError):
        gl.Context(gl.Bootstrap(0, 1, lambda mine: 1 / 0))
    with pytest.raises(gl.Error, match="needs MPI"):
        gl.tune(bootstrap, EXTENTS, [gl.TransposeWork(0, 1)])

    with gl.Context(bootstrap) as ctx:
        exercise(ctx, folder)

    # A rank that is killed is named by a plan, and by a constructor.
    ctx, other = gl.Context(bootstrap, timeout=1.5), gl.Context(bootstrap, timeout=1.5)
    slabs = gl.Slabs(ctx, EXTENTS)
    plan = gl.Transpose(ctx, slabs.across(0), slabs.across(1))
    if rank == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    with pytest.raises(gl.Error, match=r"Transpose.*rank 1"):
        plan.run(WHOLE[slabs.across(0).box.slices].copy())
    with pytest.raises(gl.Error, match="rank 1 did not come"):
        gl.Slabs(other, EXTENTS)


def start_ranks():
    processes = multiprocessing.get_context("fork")
    pipes = [[processes.SimpleQueue() for _ in range(3)] for _ in range(3)]
    with tempfile.TemporaryDirectory() as folder:
        ranks = [processes.Process(target=be_a_rank, args=(r, pipes, folder)) for r in range(3)]
        for rank in ranks:
            rank.start()
        for rank in ranks:
            rank.join()
    assert [rank.exitcode for rank in ranks] == [0, -signal.SIGKILL, 0]


def assert_gradients_pair_up(ctx, device):
    import torch

    import gridloom.torch as glt

    slabs = gl.Slabs(ctx, EXTENTS)
    x = slabs.across(0)
    move = glt.Transpose(ctx, x, slabs.across(1))
    u = torch.tensor(WHOLE[x.box.slices], device=device, requires_grad=True)
    results = move.run(u), move.run(2 * u)
    if ctx.size > 1:
        with pytest.raises(gl.ArgumentError, match="loss does not use"):
            results[ctx.rank % 2].sum().backward()
    (results[0] * results[1]).sum().backward()
    assert torch.allclose(u.grad, 4 * u)


def join_torchrun(memory="host"):
    import torch
    import torch.distributed as dist

    with pytest.raises(gl.Error, match="init_process_group"):
        gl.Context.from_torch()
    dist.init_process_group("gloo")
    device = "cpu"
    if memory == "device":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
        torch.cuda.set_device(device)

    later = dist.new_group(list(range(1, dist.get_world_size())))
    for group, first in [(None, 0), (later, 1)]:
        if dist.get_rank() < first:
            with pytest.raises(gl.ArgumentError, match="not in the group"):
                gl.Context.from_torch(group)
            continue
        with (
            tempfile.TemporaryDirectory() as own,
            gl.Context.from_torch(group, memory=memory) as ctx,
        ):
            assert (ctx.rank, ctx.size) == (dist.get_rank() - first, dist.get_world_size() - first)
            folder = [own]
            dist.broadcast_object_list(folder, first, group)
            assert_gradients_pair_up(ctx, device)
            exercise(
                ctx,
                *folder,
                lambda a: torch.tensor(a, device=device),
                lambda t: torch.as_tensor(t).cpu().numpy(),
            )
    dist.barrier()
    with pytest.raises(gl.Error, match="from_torch"):
        gl.Context()
    if dist.get_rank() == 0:
        print(f"{dist.get_world_size()} ranks under torchrun are right, in {memory} memory")
    dist.destroy_process_group()


if __name__ == "__main__":
    if "TORCHELASTIC_RUN_ID" in os.environ:
        join_torchrun(*sys.argv[1:])
    else:
        start_ranks()
