"""Arrays as people have them, which lie otherwise in memory or are more than their memory."""

import time

import numpy as np
import pytest

import gridloom as gl
from support import (
    GUILTY,
    assert_holds,
    assert_refused,
    local,
    numbered,
    poisoned,
    rows_and_columns,
    with_ghosts,
)

EXTENTS = (7, 11, 13)


@pytest.mark.parametrize("storage", [{}, {"order": "F"}, {"padding": 1}])
def test_views_are_copied(kit, ctx, storage):
    pencils, whole = gl.Pencils(ctx, EXTENTS), numbered(EXTENTS)
    x, z = pencils.along(0, **storage), pencils.along(2)
    haloed, plan = x.replace(halo=1), gl.Transpose(ctx, x, z)
    views = [
        kit.upload(whole)[x.box.slices],
        kit.make(ctx, haloed, local(haloed, whole), symmetric=True)[haloed.owned],
        kit.upload(np.repeat(local(x, whole), 2, axis=-1))[..., ::2],
        kit.make(ctx, x.replace(order=(1, 0, 2)), local(x, whole), symmetric=True),
    ]
    for result in [*map(plan.run, views), *plan.run(views)]:
        assert_holds(kit, result, local(z, whole))


def in_a_record(values):
    records = np.zeros(values.shape, [("flag", "u1"), ("value", float)])
    records["value"] = values
    return records["value"]


def misaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), offset=1).reshape(values.shape)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda values: values.astype(">f8"),
        lambda values: values.T.copy().T,
        lambda values: values[::-1].copy()[::-1],
        lambda values: (values + 1j).real,
        lambda values: np.ma.array(values, mask=False),
        in_a_record,
        misaligned,
    ],
)
def test_numpy_inputs_give_their_values(folder, disguise):
    ctx, whole = gl.Context(), numbered(EXTENTS)
    rows, columns = rows_and_columns(ctx, EXTENTS)
    field = disguise(local(rows, whole))
    result = gl.Transpose(ctx, rows, columns).run(field)
    np.testing.assert_array_equal(result, local(columns, whole), strict=True)
    gl.save(ctx, folder / "u.npy", rows, field)
    np.testing.assert_array_equal(np.load(folder / "u.npy"), whole, strict=True)


def test_a_copy_waits_for_the_started_call_that_writes_its_cells(kit, ctx):
    whole, (rows, columns) = numbered(EXTENTS), rows_and_columns(ctx, EXTENTS)
    haloed = columns.replace(halo=1)
    there, back = gl.Transpose(ctx, rows, haloed), gl.Transpose(ctx, columns, rows)
    field = kit.make(ctx, rows, local(rows, whole))
    middle = kit.make(ctx, haloed, poisoned(haloed), symmetric=True)
    if GUILTY:
        time.sleep(0.1)
    there.start(field, middle)
    result = back.run(middle[haloed.owned])
    there.finish()
    assert_holds(kit, result, local(rows, whole))


@pytest.mark.parametrize("batch", [(3,), (1,), (2, 2)])
@pytest.mark.parametrize("extents", [EXTENTS, (2, 1, 1)])
def test_leading_axes_are_a_batch(kit, ctx, extents, batch):
    pencils, wholes = gl.Pencils(ctx, extents), numbered(batch + extents)
    x, z = pencils.along(0), pencils.along(2, halo=1, order="F", padding=1)
    plan = gl.Transpose(ctx, x, z)
    fields = kit.upload(wholes)[(..., *x.box.slices)]
    results = plan.run(fields)
    assert tuple(results.shape) == batch + z.shape
    assert plan.run(fields, out=results) is results
    gl.Halo(ctx, z, periodic=True).run(results)
    for index in np.ndindex(batch):
        assert_holds(kit, results[index], with_ghosts(z, wholes[index], [True] * 3))


def test_a_masked_cell_is_refused(folder):
    ctx = gl.Context()
    rows, columns = rows_and_columns(ctx, EXTENTS)
    field = np.ma.array(local(rows, numbered(EXTENTS)))
    if GUILTY:
        field[0, 0, 0] = np.ma.masked
        with pytest.raises(gl.ArgumentError, match="1 masked cells"):
            rows.view(field.ravel())
    for given in [field, [field], field[None], field.T.copy().T, field.astype(">f8")]:
        plan = gl.Transpose(ctx, rows, columns)
        assert_refused(ctx, lambda: plan.run(given), "1 masked cells")  # noqa: B023
    with pytest.raises(gl.ArgumentError, match="1 masked cells"):
        gl.save(ctx, folder / "u.npy", rows, field)


def test_an_array_made_for_another_layout_is_refused(kit, ctx, folder):
    cells = gl.Slabs(ctx, (2 * ctx.size, 4)).across(0, halo=(0, 1))
    nodes = gl.Slabs(ctx, (2 * ctx.size, 6)).across(0)
    assert cells.shape == nodes.shape
    right, wrong = (gl.zeros(ctx, layout, kit.dtype("float64")) for layout in (cells, nodes))
    gl.save(ctx, folder / "u.npy", cells, right)
    for call in [
        lambda: gl.Halo(ctx, cells).run(wrong),
        lambda: gl.Transpose(ctx, cells, cells).run(wrong),
        lambda: gl.Transpose(ctx, cells, cells).run([right], [wrong]),
        lambda: gl.save(ctx, folder / "u.npy", cells, wrong),
        lambda: gl.load(ctx, folder / "u.npy", cells, wrong),
    ]:
        with pytest.raises(gl.ArgumentError, match="was made for"):
            call()
    whole = numbered(cells.extents)
    wrong[...] = kit.upload(local(cells, whole))
    gl.Halo(ctx, cells, periodic=True).run(wrong[...])
    assert_holds(kit, wrong, with_ghosts(cells, whole, [True, True]))


class Producer:
    """Its capsules are from before DLPack could say read-only."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class ReadOnly(Producer):
    @property
    def __array_interface__(self):
        return {**self.array.__array_interface__, "data": (self.array.ctypes.data, True)}


def test_another_producers_arrays_are_copied_and_protected():
    ctx, whole = gl.Context(), numbered(EXTENTS)
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, out = gl.Transpose(ctx, rows, columns), poisoned(columns)
    field = ReadOnly(np.asfortranarray(local(rows, whole)))
    np.testing.assert_array_equal(plan.run(field, out), local(columns, whole))
    wrap = ReadOnly if GUILTY else Producer
    assert_refused(ctx, lambda: plan.run(field, wrap(out)), "out is an immutable or read-only")
