"""Layouts that are made from a layout, against NumPy's indexing of the global array."""

import numpy as np
import pytest

import gridloom as gl
from support import WORLD, assert_holds, local, numbered, with_ghosts

EXTENTS = (5, 7, 3)


def layouts(ctx):
    rows = np.linspace(0, 7, WORLD.size + 1).astype(int)[::-1]
    brick = (0, rows[WORLD.rank + 1], 0), (5, rows[WORLD.rank], 3)
    return (
        gl.Pencils(ctx, EXTENTS).along(0, halo=(1, 2, 1), order=(1, 0, 2)),
        gl.Slabs(ctx, EXTENTS).across(2, halo=1, padding=WORLD.rank),
        gl.Layout(ctx, EXTENTS, brick, halo=1),
    )


def owners(layout):
    ranks = np.full(layout.extents, -1)
    for rank in range(WORLD.size):
        assert (ranks[layout.box_of(rank).slices] == -1).all()
        ranks[layout.box_of(rank).slices] = rank
    return ranks


def check_plans(kit, ctx, layout, folder):
    whole = numbered(layout.extents)
    field = kit.make(ctx, layout, local(layout, whole))
    modes = gl.Fft(ctx, layout, real_axis=layout.ndim - 1)
    expected = np.fft.rfftn(whole)[modes.spectrum.box.slices]
    np.testing.assert_allclose(kit.download(modes.forward(field)), expected, atol=1e-9)
    gl.save(ctx, folder / "field.npy", layout, field)
    np.testing.assert_array_equal(np.load(folder / "field.npy"), whole)
    gl.Halo(ctx, layout, periodic=True).run(field)
    assert_holds(kit, field, with_ghosts(layout, whole, [True] * layout.ndim))


def test_faces_lie_with_their_cells(kit, ctx, folder):
    for cells in layouts(ctx):
        faces = cells.resized((6, 6, 4))
        expected = np.pad(owners(cells), (0, 1), "edge")[:, :6]
        np.testing.assert_array_equal(owners(faces), expected)
        assert (faces.order, faces.halo, faces.padding) == (cells.order, cells.halo, cells.padding)
        assert cells.resized(EXTENTS, halo=0) == cells.replace(halo=0)
        check_plans(kit, ctx, faces, folder)


@pytest.mark.parametrize(
    "index", [np.s_[:, :, -1], np.s_[..., 0], np.s_[1:-1, 5:], np.s_[np.int64(2), ::2, -9:9], 4]
)
def test_a_section_lies_with_its_owners(kit, ctx, folder, index):
    for cells in layouts(ctx):
        part = cells.section(index)
        np.testing.assert_array_equal(owners(part), owners(cells)[index], strict=True)
        check_plans(kit, ctx, part, folder)


@pytest.mark.parametrize("width", [None, 0, 1, (0, 2, 1), 9])
def test_split_tiles_the_box(ctx, width):
    for cells in layouts(ctx):
        inner, rim = cells.split(width)
        count = np.zeros(cells.shape, int)
        for box in (inner, *rim):
            count[cells.local(box)] += 1
        assert (count[cells.owned] == 1).all()
        assert count.sum() == np.prod(cells.box.shape)
        reach = np.array(cells.halo if width is None else width)
        assert inner.shape == tuple(np.maximum(cells.box.shape - 2 * reach, 0))
        assert 0 in inner.shape or inner.lo == tuple(cells.box.lo + reach)


def test_local_picks_shifted_cells(ctx):
    whole = numbered(EXTENTS)
    for cells in layouts(ctx):
        field = with_ghosts(cells, whole, [True] * 3)
        expected = np.roll(whole, (-1, 1), (0, 2))[cells.box.slices]
        np.testing.assert_array_equal(field[cells.local(cells.box, shift=(1, 0, -1))], expected)


@pytest.mark.parametrize("rank_order", ["row_major", "column_major"])
@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (1, 2)])
def test_comm_holds_a_row_of_the_grid(ctx, rank_order, axes):
    cells = gl.Pencils(ctx, (3, 9, 8), ranks=(-1, -1), rank_order=rank_order).along(0)
    line = tuple(slice(None) if a in axes else lo for a, lo in enumerate(cells.box.lo))
    row = cells.comm(axes=axes)
    assert row.allgather(ctx.rank) == list(np.unique(owners(cells)[line]))
    row.Free()


def test_what_makes_no_sense_is_refused(ctx):
    cells, _, bricks = layouts(ctx)
    for call, complaint in [
        (lambda: cells.section(np.s_[::-1]), "must be positive"),
        (lambda: cells.section(np.s_[:, :, 3]), "outside axis 2"),
        (lambda: cells.section(np.s_[:, :, :, 0]), "too many entries"),
        (lambda: cells.section([0, 1]), "integers and slices"),
        (lambda: cells.resized((5, 0, 3)), "must be positive"),
        (lambda: cells.split(-1), "must not be negative"),
        (lambda: cells.local(((0, 0, 0), (5, 1, 1)), (2, 0, 0)), "leaves this rank's array"),
        (lambda: cells.comm(3 if ctx.rank == 0 else 0), "distinct axes"),
        (lambda: bricks.comm(0), "no process grid"),
    ]:
        with pytest.raises(gl.Error, match=complaint):
            call()
