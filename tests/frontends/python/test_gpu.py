"""Streams, graphs and the two GPU frameworks together. It needs --memory=device."""

import os

import numpy as np
import pytest

import gridloom as gl
from gridloom import _frameworks
from support import (
    KITS,
    WORLD,
    assert_holds,
    local,
    needs_peers,
    numbered,
    poisoned,
    rows_and_columns,
    with_ghosts,
)

EXTENTS = (12, 11, 13)
DELAY = 0.05


class CuPyStreams:
    def __init__(self, cupy):
        self.cupy = cupy

    def fresh(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def delay(self):
        if hasattr(self.cupy, "IS_STAND_IN"):
            self.cupy.delay(DELAY)
            return
        code = """extern "C" __global__ void spin(long long cycles) {
                    for (long long start = clock64(); clock64() - start < cycles;) {}
                  }"""
        self.cupy.RawKernel(code, "spin")((1,), (1,), (np.int64(DELAY * 2e9),))

    def copy(self, target, source):
        self.cupy.copyto(target, source)

    def capture(self, work):
        with self.fresh() as stream:
            stream.begin_capture()
            work()
            return stream.end_capture().launch


class TorchStreams:
    def __init__(self, torch):
        self.torch = torch

    def fresh(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def delay(self):
        self.torch.cuda._sleep(int(DELAY * 2e9))

    def copy(self, target, source):
        target.copy_(source)

    def capture(self, work):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            work()
        return graph.replay


def streams_of(kit):
    return (TorchStreams if kit.name == "torch" else CuPyStreams)(kit.module)


@pytest.fixture(autouse=True)
def _needs_a_gpu(kit):
    if kit.memory == "host":
        pytest.skip("it takes device memory")


@pytest.fixture
def _real_gpu(kit):
    if hasattr(kit.module, "IS_STAND_IN"):
        pytest.skip("it takes a real GPU")


class Rig:
    """A transpose whose input is still to be produced."""

    def __init__(self, kit, ctx, series=0):
        pencils, whole = gl.Pencils(ctx, EXTENTS), numbered(EXTENTS, series)
        x, z = pencils.along(0), pencils.along(2)
        self.plan, self.expected = gl.Transpose(ctx, x, z), local(z, whole)
        self.values, self.field = kit.upload(local(x, whole)), kit.upload(poisoned(x))
        self.out = kit.make(ctx, z, poisoned(z), symmetric=True)
        self.seen = kit.upload(poisoned(z))
        self.streams = streams_of(kit)
        # Loading a kernel can wait for the whole GPU, which would hide a missing order.
        self.streams.delay()
        self.streams.copy(self.seen, self.out)
        ctx.synchronize()

    def produce_slowly(self):
        self.streams.delay()
        self.streams.copy(self.field, self.values)


@pytest.mark.parametrize("split", [False, True])
def test_a_call_is_ordered_by_the_current_stream(kit, ctx, split):
    rig = Rig(kit, ctx)
    with rig.streams.fresh():
        rig.produce_slowly()
        (rig.plan.start if split else rig.plan.run)(rig.field, rig.out)
        if split:
            rig.plan.finish()
        rig.streams.copy(rig.seen, rig.out)
        assert_holds(kit, rig.seen, rig.expected)


def test_finish_joins_the_stream_that_is_current_then(kit, ctx):
    rig = Rig(kit, ctx)
    with rig.streams.fresh():
        rig.produce_slowly()
        rig.plan.start(rig.field, rig.out)
        with rig.streams.fresh():
            rig.plan.finish()
            rig.streams.copy(rig.seen, rig.out)
            assert_holds(kit, rig.seen, rig.expected)


def test_synchronize_waits_for_the_current_stream(kit, ctx):
    rig = Rig(kit, ctx)
    with rig.streams.fresh():
        rig.produce_slowly()
        rig.plan.run(rig.field, rig.out)
        ctx.synchronize()
    assert_holds(kit, rig.out, rig.expected)


def test_another_producer_is_told_the_stream(kit, ctx):
    rig = Rig(kit, ctx)
    producing = rig.streams.fresh()

    class Foreign:
        __dlpack_device__ = rig.field.__dlpack_device__

        def __dlpack__(self, **options):
            with producing:
                return rig.field.__dlpack__(**options)

    with producing:
        rig.produce_slowly()
    with rig.streams.fresh():
        assert_holds(kit, rig.plan.run(Foreign(), rig.out), rig.expected)


@pytest.fixture
def as_other(kit, monkeypatch):
    """Gives a stream, and what makes an array that of a second framework, which works in it."""
    if kit.name != "cupy":
        pytest.skip("the second framework is made of CuPy")
    stream = streams_of(kit).fresh()

    class Array:
        def __init__(self, array):
            self.array, self.ndim = array, array.ndim
            self.__dlpack_device__ = array.__dlpack_device__

        def __dlpack__(self, **options):
            with stream:
                return self.array.__dlpack__(**options)

    class Framework(_frameworks.CuPy):
        def stream(self, gpu):
            return stream.ptr

    monkeypatch.setitem(_frameworks._by_type, Array, Framework())
    return stream, Array


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("is_known", [True, False])
def test_an_inputs_stream_waits_for_the_call(kit, ctx, as_other, split, is_known):
    rig, (stream, wrap) = Rig(kit, ctx), as_other
    field = (wrap if is_known else type("Unknown", (wrap,), {}))(rig.values)
    with rig.streams.fresh():
        rig.streams.delay()
        (rig.plan.start if split else rig.plan.run)(field, rig.out)
        if split:
            rig.plan.finish()
        with stream:
            rig.streams.copy(rig.values, rig.field)
        assert_holds(kit, rig.out, rig.expected)
    stream.synchronize()


@needs_peers
def test_close_raises_what_nobody_has_heard(kit):
    ctx = gl.Context(memory=kit.memory)
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, field = gl.Transpose(ctx, rows, columns), kit.upload(poisoned(rows))

    def run_and_close():
        with ctx:
            kit.download(plan.run(field))

    if WORLD.rank == 0:
        with pytest.raises(gl.ArgumentError):
            plan.run(1.0)
        ctx.close()
    else:
        with pytest.raises(gl.Error, match="rank 0"):
            run_and_close()
        ctx.close()


def test_a_call_only_enqueues(kit, ctx):
    """The peers make their calls only after that of rank 0 has returned."""
    if WORLD.size > 1 and os.environ.get("GRIDLOOM_TRANSPORT") in ("mpi", "ucx"):
        pytest.skip("this transport needs the host")
    rig = Rig(kit, ctx)
    if WORLD.rank > 0:
        WORLD.barrier()
    rig.plan.run(rig.values, rig.out)
    if WORLD.rank == 0:
        WORLD.barrier()
    assert_holds(kit, rig.out, rig.expected)


@pytest.mark.usefixtures("_real_gpu")
def test_a_graph_replays_a_call(kit, ctx):
    layout = gl.Pencils(ctx, EXTENTS).along(0, halo=1)
    plan, field = gl.Halo(ctx, layout, periodic=True), gl.zeros(ctx, layout, kit.dtype("float64"))
    replay = streams_of(kit).capture(lambda: plan.run(field))
    for series in range(3):
        whole = numbered(EXTENTS, series)
        field[...] = kit.upload(local(layout, whole))
        replay()
        assert_holds(kit, field, with_ghosts(layout, whole, [True] * 3))


@pytest.mark.usefixtures("_real_gpu")
def test_from_one_framework_into_the_other(kit, ctx):
    other_name = "cupy" if kit.name == "torch" else "torch"
    pytest.importorskip(other_name)
    other, rig = KITS[other_name]("device"), Rig(kit, ctx)
    out = other.upload(np.zeros(rig.expected.shape))
    zeros = kit.upload(np.zeros(tuple(rig.field.shape)))
    ctx.synchronize()
    with rig.streams.fresh(), streams_of(other).fresh():
        rig.produce_slowly()
        streams_of(other).delay()
        streams_of(other).delay()
        rig.plan.run(rig.field, out)
        rig.streams.copy(rig.field, zeros)
        assert_holds(other, out, rig.expected)
