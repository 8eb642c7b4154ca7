import numpy as np
import pytest
from mpi4py import MPI

import gridloom as gl
from support import WORLD, assert_holds, local, numbered


def test_context_reports_its_settings(kit):
    with gl.Context(memory=kit.memory, sync="barrier", timeout=7.5, chunk_bytes=4096) as ctx:
        assert (ctx.rank, ctx.size, ctx.comm) == (WORLD.rank, WORLD.size, WORLD)
        assert (ctx.gpu is None) == (kit.memory == "host")
        expected = {"memory": kit.memory, "sync": "barrier", "timeout": 7.5, "chunk_bytes": 4096}
        assert expected.items() <= ctx.settings.items()
    with pytest.raises(gl.Error, match="closed") as raised:
        gl.Slabs(ctx, (4, 4))
    assert raised.value.kind == "invalid_state"


def test_context_outlives_its_communicator(kit):
    half = WORLD.Split(WORLD.rank % 2)
    ctx = gl.Context(half, memory=kit.memory)
    assert (ctx.rank, ctx.size, ctx.comm) == (half.rank, half.size, half)
    half.Free()
    slabs, whole = gl.Slabs(ctx, (7, 5)), numbered((7, 5), WORLD.rank % 2)
    rows, columns = slabs.across(0), slabs.across(1)
    result = gl.Transpose(ctx, rows, columns).run(kit.make(ctx, rows, local(rows, whole)))
    assert_holds(kit, result, local(columns, whole))


@pytest.mark.parametrize("comm", [MPI.COMM_NULL, "world"])
def test_only_a_communicator_will_do(comm):
    with pytest.raises(gl.ArgumentError, match="comm"):
        gl.Context(comm)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_pencils_cover_each_cell_once(ctx, axis):
    layout = gl.Pencils(ctx, (7, 11, 13)).along(axis)
    assert layout.box.shape[axis] == layout.extents[axis]
    assert WORLD.allgather(layout.box) == [layout.box_of(rank) for rank in range(ctx.size)]
    owners = np.zeros(layout.extents, int)
    owners[layout.box.slices] = 1
    assert (WORLD.allreduce(owners) == 1).all()


def test_the_process_grid_can_be_given(ctx):
    pencils = gl.Pencils(ctx, (4, 4, 2 * ctx.size), ranks=(1, ctx.size))
    assert pencils.ranks == (1, ctx.size)
    assert pencils.along(0).box == ((0, 0, 2 * ctx.rank), (4, 4, 2 * ctx.rank + 2))


@pytest.mark.parametrize(
    ("storage", "shape", "strides"),
    [
        ({}, (2, 5, 7), (35, 7, 1)),
        ({"order": "F"}, (2, 5, 7), (1, 2, 10)),
        ({"order": (1, 2, 0)}, (2, 5, 7), (35, 1, 5)),
        ({"halo": 1}, (4, 7, 9), (63, 9, 1)),
        ({"halo": (0, 2, 0), "padding": (0, 0, 3)}, (2, 9, 7), (90, 10, 1)),
    ],
)
def test_arrays_are_indexed_by_global_axis(kit, ctx, storage, shape, strides):
    layout = gl.Slabs(ctx, (2 * ctx.size, 5, 7)).across(0, **storage)
    assert (layout.shape, layout.strides) == (shape, strides)
    array = gl.zeros(ctx, layout, kit.dtype("float32"))
    assert (array.dtype, kit.strides(array)) == (kit.dtype("float32"), strides)
    assert_holds(kit, array, np.zeros(shape))
    assert tuple(array[layout.owned].shape) == (2, 5, 7)


def test_layouts_are_equal_by_value(ctx):
    def make(extents=(6, 5, 4), axis=0, **storage):
        return gl.Slabs(ctx, extents).across(axis, **storage)

    layout = make(halo=1)
    alike = [make(halo=(1, 1, 1)), gl.Layout(ctx, layout.extents, layout.box, halo=1)]
    assert {layout, *alike} == {layout}
    assert layout.ndim == 3
    others = [make(), make(halo=1, order="F"), make(halo=1, padding=1), make((6, 5, 5), halo=1), 1]
    assert all(layout != other for other in others)
    assert (layout == make(axis=1, halo=1)) == (ctx.size == 1)


def test_layouts_differ_even_where_only_other_ranks_do(ctx):
    if ctx.size < 3:
        pytest.skip("it takes three ranks")
    starts = [ctx.rank, ctx.size - ctx.rank if ctx.rank else 0]
    first, second = (gl.Layout(ctx, [ctx.size], ([lo], [lo + 1])) for lo in starts)
    assert first != second


def test_replace_keeps_what_it_is_not_given(ctx):
    layout = gl.Slabs(ctx, (9, 9)).across(0, order="F", halo=2).replace(padding=(1, 0))
    assert (layout.order, layout.halo, layout.padding) == ((0, 1), (2, 2), (1, 0))


def test_the_framework_can_be_named(kit, ctx):
    array = gl.zeros(ctx, 3 + ctx.rank, "int16", framework=kit.name)
    assert array.dtype == kit.dtype("int16")
    assert_holds(kit, array, np.zeros(3 + ctx.rank))


def test_a_view_needs_a_dense_buffer_of_its_size(kit, ctx):
    layout = gl.Slabs(ctx, (2 * ctx.size, 5)).across(0)
    for buffer in [np.zeros(9), np.zeros((2, 5))]:
        with pytest.raises(gl.ArgumentError, match="at least 10 elements"):
            layout.view(kit.upload(buffer))
    with pytest.raises(gl.ArgumentError, match="contiguous"):
        layout.view(kit.upload(np.zeros(40))[::2])
