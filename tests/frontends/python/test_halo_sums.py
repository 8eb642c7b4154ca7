"""Halos that add, against `numpy.add.at` on the gathered array."""

import numpy as np
import pytest

import gridloom as gl
from support import GUILTY, WORLD, assert_holds, assert_refused, needs_peers


def deposit(layout, dtype, seed=0):
    """Whole numbers in every stored cell, so that any order of the sums is exact."""
    parts = np.random.default_rng([seed, WORLD.rank]).integers(-50, 50, (2, *layout.shape))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def summed(layout, field, periodic):
    """What a call makes of this rank's `field`."""
    cells = (
        np.indices(field.shape).reshape(field.ndim, -1).T + layout.box.lo - np.array(layout.halo)
    )
    cells = np.where(periodic, cells % layout.extents, cells)
    inside = ((cells >= 0) & (cells < layout.extents)).all(axis=1)
    whole = np.zeros(layout.extents, field.dtype)
    np.add.at(whole, tuple(cells[inside].T), field.reshape(-1)[inside])
    expected = np.where(inside.reshape(field.shape), np.zeros_like(field), field)
    expected[layout.owned] = WORLD.allreduce(whole)[layout.box.slices]
    return expected


@pytest.mark.parametrize(
    ("dtype", "extents", "halo", "periodic"),
    [
        ("float64", (5, 7, 9), 1, (True, True, True)),
        ("float32", (5, 7, 9), (2, 1, 4), (True, False, True)),
        ("complex128", (3, 1, 2), 2, (False, True, True)),
        ("complex64", (4, 2), (5, 3), (True, True)),
        ("int32", (7, 5), 3, (False, False)),
        ("int64", (2, 3, 5), 1, (True, True, False)),
    ],
)
def test_ghosts_are_added_to_their_owners_and_zeroed(kit, ctx, dtype, extents, halo, periodic):
    layout = gl.Pencils(ctx, extents).along(0, halo=halo)
    plan = gl.HaloSum(ctx, layout, dtype, periodic=periodic)
    values = [deposit(layout, dtype, seed) for seed in range(3)]
    fields = [kit.make(ctx, layout, v, dtype, symmetric=i == 1) for i, v in enumerate(values)]
    plan.run(fields[0])
    plan.start(fields[1:])
    plan.finish()
    for field, before in zip(fields, values, strict=True):
        assert_holds(kit, field, summed(layout, before, periodic))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"span_ghosts": True}, "span_ghosts"),
        ({"walls": "zero"}, "walls"),
        ({"dtype": "float16"}, "single or double precision"),
        ({"dtype": "bool"}, "integers"),
    ],
)
def test_what_cannot_be_added_is_refused(ctx, options, complaint):
    with pytest.raises(gl.ArgumentError, match=complaint):
        gl.HaloSum(ctx, gl.Slabs(ctx, (9, 4)).across(0, halo=1), **options)


@needs_peers
def test_a_wrong_shape_loses_nothing(kit, ctx):
    layout = gl.Slabs(ctx, (WORLD.size, 4)).across(0, halo=(WORLD.size, 1))
    values = deposit(layout, "float64")
    field, plan = kit.make(ctx, layout, values), gl.HaloSum(ctx, layout, periodic=True)
    assert_refused(ctx, lambda: plan.run(field[:, 1:] if GUILTY else field), "has shape")
    assert_holds(kit, field, values)
