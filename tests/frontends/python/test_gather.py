import numpy as np
import pytest

import gridloom as gl
from support import CULPRIT, GUILTY, WORLD, assert_holds, local, needs_peers, numbered, poisoned

EXTENTS = (7, 2, 5)  # Slabs across axis 1 leave ranks empty.
INDICES = [
    ...,
    np.s_[:, :, 3],
    np.s_[-1],
    np.s_[1:6:2, ..., ::3],
    np.s_[::-2, None, 1, 4:0:-1],
    np.s_[3:3],
    np.s_[2:99, 0],
]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("root", [0, CULPRIT, None])
def test_gather_is_numpys_indexing(kit, ctx, axis, root):
    layout, whole = gl.Slabs(ctx, EXTENTS).across(axis, halo=1, padding=1), numbered(EXTENTS)
    u, workspace = kit.make(ctx, layout, local(layout, whole)), ctx.workspace_bytes
    for index in INDICES:
        part = gl.gather(ctx, layout, u, index, root=root, staging_bytes=200)
        if root in (None, WORLD.rank):
            assert_holds(kit, part, whole[index])
        else:
            assert part is None
    assert ctx.workspace_bytes == workspace


def test_gather_takes_any_strides_and_can_end_on_the_host(kit, ctx):
    layout, whole = gl.Pencils(ctx, EXTENTS).along(0, order="F"), numbered(EXTENTS).astype("c8")
    part = kit.upload(whole)[layout.box.slices]
    gathered = gl.gather(ctx, layout, part, root=None, framework="numpy")
    np.testing.assert_array_equal(gathered, whole, strict=True)
    assert gl.gather(ctx, layout, part, (6, 1, -2), root=None, framework="numpy") == whole[6, 1, -2]


@pytest.mark.parametrize("axis", range(3))
def test_scatter_takes_any_strides(kit, ctx, axis):
    layout, whole = gl.Slabs(ctx, EXTENTS).across(axis, halo=1), numbered(EXTENTS).astype("i4")
    expected = np.zeros(layout.shape, "i4")
    expected[layout.owned] = whole[layout.box.slices]
    spaced = kit.upload(np.repeat(whole, 2, axis=2))[:, :, ::2]
    for given in kit.upload(whole), spaced, np.asfortranarray(whole), whole.astype(">i4"):
        u = gl.scatter(ctx, layout, given if GUILTY else None, root=CULPRIT, framework=kit.name)
        assert_holds(kit, u, expected)
    assert_holds(kit, gl.scatter(ctx, layout, kit.upload(whole)), expected)

    for storage in layout, layout.replace(order="F"):
        out = kit.make(ctx, storage, poisoned(layout), "int32")
        assert gl.scatter(ctx, layout, whole, out=out, staging_bytes=40) is out
        assert_holds(kit, out, local(layout, whole))


def test_wrong_arguments_fail_on_all_ranks(kit, ctx):
    layout, whole = gl.Slabs(ctx, EXTENTS).across(0), numbered(EXTENTS)
    u = kit.make(ctx, layout, local(layout, whole))
    for index, complaint in [
        (np.s_[:, :, 5], "index 5 is out of bounds"),
        ((0, 0, 0, 0), "too many indices"),
        ([1, 2], "integers and slices"),
        (np.s_[::0], "step cannot be zero"),
    ]:
        with pytest.raises(gl.ArgumentError, match=f"gather on rank {CULPRIT}.*{complaint}"):
            gl.gather(ctx, layout, u, index if GUILTY else ...)
    with pytest.raises(gl.ArgumentError, match=r"the array has shape \(9,\)"):
        gl.gather(ctx, layout, kit.upload(np.zeros(9)) if GUILTY else u)
    for call, array in (gl.gather, u), (gl.scatter, whole):
        with pytest.raises(gl.ArgumentError, match=f"root = {WORLD.size} must be from 0"):
            call(ctx, layout, array, root=WORLD.size)
    for wrong, complaint in [
        (whole.T, r"whole has shape \(5, 2, 7\)"),
        (None, "whole is a NoneType"),
        (whole.astype("f4"), "out has dtype float64, but whole has dtype float32"),
    ]:
        with pytest.raises(gl.ArgumentError, match=complaint):
            gl.scatter(ctx, layout, wrong, out=u)
    assert_holds(kit, u, local(layout, whole))


@needs_peers
def test_ranks_must_agree(kit, ctx):
    layout = gl.Slabs(ctx, EXTENTS).across(0)
    u = kit.upload(np.zeros(layout.shape))
    with pytest.raises(gl.ArgumentError, match=r"disagree.*region"):
        gl.gather(ctx, layout, u, WORLD.rank)
    with pytest.raises(gl.ArgumentError, match=r"disagree.*root"):
        gl.scatter(ctx, layout, np.zeros(EXTENTS), root=WORLD.rank)
