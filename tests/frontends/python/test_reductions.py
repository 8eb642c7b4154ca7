"""Reductions, against exact sums and NumPy on the global array."""

import math

import numpy as np
import pytest
from mpi4py import MPI

import gridloom as gl
from support import GUILTY, WORLD, assert_holds, local, needs_peers

EXTENTS = (13, 2, 7)


def layouts(ctx):
    """Some ranks are empty in the last two."""
    pencils = gl.Pencils(ctx, EXTENTS).along(2, halo=1)
    slabs = gl.Slabs(ctx, EXTENTS).across(1, order="F", padding=WORLD.rank)
    return pencils, slabs, gl.Slabs(ctx, (3, *EXTENTS)).across(0, halo=2).section(1)


def scattered(bits, seed=0):
    """Both signs, and sizes over a range of that many bits."""
    random = np.random.default_rng(seed)
    return np.ldexp(random.normal(size=EXTENTS), random.integers(-bits // 2, bits // 2, EXTENTS))


def exact(whole, axes):
    moved = np.moveaxis(whole, axes, range(len(axes)))
    sums = np.apply_along_axis(math.fsum, 0, moved.reshape(-1, *moved.shape[len(axes) :]))
    return np.expand_dims(sums, axes)


def reduced(kit, ctx, layout, whole, op, axes=None):
    field = kit.make(ctx, layout, local(layout, whole), whole.dtype.name)
    return gl.reduce(ctx, layout, field, op, axes=axes)


def own_part(layout, results, axes):
    return results[tuple(np.s_[:] if a in axes else s for a, s in enumerate(layout.box.slices))]


@pytest.mark.parametrize("axes", [(0,), (1,), (0, 1), (2, 0), (0, 1, 2)])
def test_sums_are_rounded_once(kit, ctx, axes):
    whole = scattered(36)
    for layout in layouts(ctx):
        expected = own_part(layout, exact(whole, axes), axes)
        assert_holds(kit, reduced(kit, ctx, layout, whole, "sum", axes), expected)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize("op", ["min", "max"])
def test_extremes_are_numpys(kit, ctx, dtype, op):
    whole = (scattered(20) - (1e4 if op == "max" else -1e4)).astype(dtype)
    for layout in layouts(ctx)[:2]:
        number = reduced(kit, ctx, layout, whole, op)
        assert (number, number.dtype) == (getattr(whole, op)(), dtype)
        expected = own_part(layout, getattr(whole, op)(0, keepdims=True), (0,))
        assert_holds(kit, reduced(kit, ctx, layout, whole, op, -3), expected)


@pytest.mark.parametrize("dtype", ["bool", "int32", "int64", "float32", "complex64", "complex128"])
def test_sums_have_numpys_type(kit, ctx, dtype):
    whole = np.arange(math.prod(EXTENTS)).reshape(EXTENTS) % 5 * 2**28
    whole = (whole * (1 - 2j) if "complex" in dtype else whole).astype(dtype)
    layout = layouts(ctx)[0]
    total = reduced(kit, ctx, layout, whole, "sum")
    assert (total, total.dtype) == (whole.sum(), whole.sum().dtype)
    expected = own_part(layout, whole.sum(1, keepdims=True), (1,))
    assert_holds(kit, reduced(kit, ctx, layout, whole, "sum", 1), expected)


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        ([1e25, 1, -1e25], 1),
        ([1, 2.0**-53, 2.0**-99], 1 + 2.0**-52),
        ([-1, -(2.0**-53), 0], -1),
        ([1.7e308, 1.7e308, -1.7e308], 1.7e308),
        ([1.7e308, 1.7e308, 0], np.inf),
        ([5e-324, 1e-323, -2e-323], -5e-324),
        ([1, -np.inf, 1e300], -np.inf),
        ([np.inf, 1, -np.inf], np.nan),
        ([np.inf, 1, np.nan], np.nan),
    ],
)
def test_the_ends_of_the_range(kit, ctx, cells, total):
    whole = np.zeros(EXTENTS)
    whole[::6, 1, 3] = cells
    for layout in layouts(ctx)[:2]:
        np.testing.assert_equal(reduced(kit, ctx, layout, whole, "sum"), total)
        np.testing.assert_equal(reduced(kit, ctx, layout, whole, "min"), whole.min())
        np.testing.assert_equal(reduced(kit, ctx, layout, whole, "max"), whole.max())
        expected = np.zeros((1, *EXTENTS[1:]))
        expected[0, 1, 3] = total
        found = reduced(kit, ctx, layout, whole, "sum", 0)
        assert_holds(kit, found, own_part(layout, expected, (0,)))


def test_the_bits_are_those_of_one_host_with_threads(kit, ctx):
    whole = scattered(80)
    whole[0], whole[-1] = scattered(40, 1)[0] * 2.0**110, scattered(40, 1)[0] * -(2.0**110)
    with gl.Context(MPI.COMM_SELF, threads=3, transport="mpi") as alone:
        one = gl.Slabs(alone, EXTENTS).across(0)
        total, profile = (gl.reduce(alone, one, whole, axes=axes) for axes in (None, (0, 1)))
    assert total != math.fsum(whole.flat)  # So the small cells were rounded.
    assert abs(total - math.fsum(whole.flat)) <= whole.size * np.abs(whole).max() * 2.0**-100
    for layout in layouts(ctx):
        assert reduced(kit, ctx, layout, whole, "sum") == total
        found = reduced(kit, ctx, layout, whole, "sum", (0, 1))
        assert_holds(kit, found, own_part(layout, profile, (0, 1)))


def test_a_plan_takes_lists_and_out(kit, ctx):
    layout, wholes = layouts(ctx)[0], [scattered(20, seed) for seed in (1, 2)]
    plan = gl.Reduce(ctx, layout, "max", axes=(0, 1))
    fields = [kit.make(ctx, layout, local(layout, whole)) for whole in wholes]
    first, second = plan.run(fields)
    assert_holds(kit, second, wholes[1].max((0, 1), keepdims=True))
    assert plan.run(fields[0], out=second) is second
    assert_holds(kit, second, kit.download(first))


@needs_peers
def test_one_ranks_mistake_reaches_all_and_spoils_nothing(kit, ctx):
    layout = layouts(ctx)[0]
    field = kit.make(ctx, layout, np.ones(layout.shape))
    for op in "sum", "max":
        gl.reduce(ctx, layout, field, op)
    for array, op, axes, complaint in [
        (field[1:], "sum", None, "has shape"),
        (field, "mean", None, "must be one of"),
        (field, "max", None, "op max"),
        (field, "sum", 0, "axes"),
        ([1.0], "sum", None, "not an array"),
    ]:
        given = (array, op, axes) if GUILTY else (field, "sum", None)
        with pytest.raises(gl.ArgumentError, match=complaint):
            gl.reduce(ctx, layout, given[0], given[1], axes=given[2])
    with pytest.raises(gl.ArgumentError, match="distinct axes"):
        gl.reduce(ctx, layout, field, axes=(0, 3))
    assert gl.reduce(ctx, layout, field) == math.prod(EXTENTS)
