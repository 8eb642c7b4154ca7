import numpy as np
import pytest

import gridloom as gl
from support import POISON, WORLD, assert_holds, local, numbered, poisoned, with_ghosts

EXTENTS = (7, 11, 13)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("extents", [EXTENTS, (8, 1, 1), (3, 4, 5, 2)])
def test_a_cycle_of_transposes(kit, ctx, extents, symmetric):
    pencils = gl.Pencils(ctx, extents)
    stops = [
        pencils.along(0, halo=1),
        pencils.along(1, order="F", padding=ctx.rank),
        pencils.along(2),
    ]
    for source, target in zip(stops, stops[1:] + stops[:1], strict=True):
        plan = gl.Transpose(ctx, source, target)
        out = kit.make(ctx, target, poisoned(target), symmetric=symmetric)
        for series in range(2):
            whole = numbered(extents, series)
            assert plan.run(kit.make(ctx, source, local(source, whole)), out=out) is out
            assert_holds(kit, out, local(target, whole))


def test_a_reversed_transpose_goes_back_with_the_same_options(kit, ctx):
    pencils, workspace = gl.Pencils(ctx, EXTENTS), gl.Workspace(ctx)
    x, z = pencils.along(0, halo=1), pencils.along(2, order="F")
    plan = gl.Transpose(ctx, x, z, kit.dtype("int32"), workspace=workspace, fields=3)
    back, whole = plan.reversed(), numbered(EXTENTS)
    out = kit.make(ctx, x, poisoned(x), "int32")
    assert_holds(kit, back.run(kit.make(ctx, z, local(z, whole), "int32"), out), local(x, whole))
    assert back.info.fields_per_round >= 3
    assert 0 < back.info.workspace_bytes <= workspace.bytes


@pytest.mark.parametrize(
    "dtype",
    [
        "bool",
        "uint8",
        "int16",
        "int64",
        "float16",
        "bfloat16",
        "float32",
        "complex64",
        "complex128",
    ],
)
def test_every_size_of_element(kit, ctx, dtype):
    pencils = gl.Pencils(ctx, EXTENTS)
    x, z = pencils.along(0), pencils.along(2, order="F")
    whole = numbered(EXTENTS) % (2 if dtype == "bool" else 251)
    if "complex" in dtype:
        whole = whole * (1 - 2j)
    field = kit.make(ctx, x, local(x, whole), dtype, symmetric=True)
    result = gl.Transpose(ctx, x, z, kit.dtype(dtype)).run(field)
    assert result.dtype == kit.dtype(dtype)
    assert_holds(kit, result, local(z, whole))


@pytest.mark.parametrize("gaps", [{}, {"padding": 2}, {"halo": (0, 1, 0), "padding": 2}])
def test_a_result_has_the_layouts_strides_and_zero_ghosts(kit, ctx, gaps):
    pencils, whole = gl.Pencils(ctx, EXTENTS), numbered(EXTENTS)
    x, y = pencils.along(0), pencils.along(1, order=(1, 0, 2), **gaps)
    result = gl.Transpose(ctx, x, y).run(kit.make(ctx, x, local(x, whole)))
    assert kit.strides(result) == y.strides
    expected = local(y, whole)
    assert_holds(kit, result, np.where(expected == POISON, 0, expected))


def test_ranks_may_differ_in_passing_out(kit, ctx):
    pencils, whole = gl.Pencils(ctx, EXTENTS), numbered(EXTENTS)
    x, z = pencils.along(0), pencils.along(2)
    plan, out = gl.Transpose(ctx, x, z), gl.zeros(ctx, z, kit.dtype("float64"))
    result = plan.run(kit.make(ctx, x, local(x, whole)), out if ctx.rank % 2 else None)
    assert_holds(kit, result, local(z, whole))


def test_in_place(kit, ctx):
    pencils, whole = gl.Pencils(ctx, EXTENTS), numbered(EXTENTS)
    x, z = pencils.along(0), pencils.along(2, order="F")
    buffer = gl.zeros(ctx, max(x.size, z.size), kit.dtype("float64"))
    x.view(buffer)[...] = kit.upload(local(x, whole))
    gl.Transpose(ctx, x, z, workspace=gl.Workspace(ctx)).run(x.view(buffer), z.view(buffer))
    assert_holds(kit, z.view(buffer), local(z, whole))


def test_boxes_of_the_callers_own(kit, ctx):
    extents, last = (5, 6), ctx.rank == ctx.size - 1
    gathered = gl.Layout(ctx, extents, ((0, 0), extents if last else (0, 0)), halo=1)
    rows, whole = gl.Slabs(ctx, extents).across(0), numbered(extents)
    out = kit.make(ctx, gathered, poisoned(gathered))
    gl.Transpose(ctx, rows, gathered).run(kit.make(ctx, rows, local(rows, whole)), out)
    assert gathered.shape == ((7, 8) if last else (0, 0))
    assert_holds(kit, out, local(gathered, whole))


def test_several_fields_started_and_finished_in_any_order(kit, ctx):
    pencils = gl.Pencils(ctx, EXTENTS)
    x, z = pencils.along(0, halo=1), pencils.along(2)
    transpose, halo = gl.Transpose(ctx, x, z, fields=3), gl.Halo(ctx, x, periodic=True)
    assert transpose.info.fields_per_round >= 3
    assert transpose.info.sent_bytes == 8 * np.prod(x.box.shape)
    wholes = [numbered(EXTENTS, series) for series in range(5)]
    fields = [kit.make(ctx, x, local(x, whole)) for whole in wholes]

    results = transpose.start(fields[:3])
    halo.start(fields[3:])
    ctx.progress()
    for plan in [transpose, halo][:: 1 if WORLD.rank % 2 else -1]:
        plan.finish()

    for result, whole in zip(results, wholes[:3], strict=True):
        assert_holds(kit, result, local(z, whole))
    for field, whole in zip(fields[3:], wholes[3:], strict=True):
        assert_holds(kit, field, with_ghosts(x, whole, [True] * 3))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("halo", [1, (2, 0, 8)])
def test_halos_wrap_and_leave_walls_alone(kit, ctx, halo, symmetric):
    layout, periodic = gl.Pencils(ctx, EXTENTS).along(1, halo=halo), (False, True, True)
    plan = gl.Halo(ctx, layout, "float32", periodic=periodic, symmetric_only=symmetric)
    for series in range(2):
        whole = numbered(EXTENTS, series)
        field = kit.make(ctx, layout, local(layout, whole), "float32", symmetric)
        plan.run(field)
        assert_holds(kit, field, with_ghosts(layout, whole, periodic))


@pytest.mark.parametrize(
    ("options", "filled"),
    [
        ({"axes": 0}, [np.s_[:, 1:-1]]),
        ({"axes": -1, "sides": "low"}, [np.s_[1:-1, :-1]]),
        ({"sides": ("high", "both")}, [np.s_[1:, :]]),
        ({"faces_only": True}, [np.s_[:, 1:-1], np.s_[1:-1, :]]),
    ],
)
def test_halo_options_choose_the_ghosts(kit, ctx, options, filled):
    layout, whole = gl.Slabs(ctx, (13, 5)).across(0, halo=1), numbered((13, 5))
    field, expected = kit.make(ctx, layout, local(layout, whole)), poisoned(layout)
    gl.Halo(ctx, layout, periodic=True, **options).run(field)
    for part in filled:
        expected[part] = with_ghosts(layout, whole, [True, True])[part]
    assert_holds(kit, field, expected)


@pytest.mark.parametrize("versioned", [False, True])
def test_any_producer_of_dlpack(kit, ctx, versioned):
    class Old:
        def __init__(self, array):
            self.__dlpack_device__ = array.__dlpack_device__
            self.array = array

        def __dlpack__(self, stream=None):
            return self.array.__dlpack__(stream=stream)

    class New(Old):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

    pencils, whole, wrap = gl.Pencils(ctx, EXTENTS), numbered(EXTENTS), New if versioned else Old
    x, z = pencils.along(0), pencils.along(2)
    plan, out = gl.Transpose(ctx, x, z), kit.make(ctx, z, poisoned(z))
    field = wrap(kit.make(ctx, x, local(x, whole)))
    plan.run(field, wrap(out))
    ctx.synchronize()
    assert_holds(kit, out, local(z, whole))
    with pytest.raises(gl.ArgumentError, match="out is needed"):
        plan.run(field)
