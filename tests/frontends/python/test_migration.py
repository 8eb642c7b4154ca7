import numpy as np
import pytest

import gridloom as gl
from support import CULPRIT, GUILTY, WORLD, assert_holds, needs_peers


def swarm(seed):
    """All ranks' particles in the order of their ranks, of which the second has none."""
    random = np.random.default_rng(seed)
    homes = np.repeat(range(WORLD.size), [0 if r == 1 else 37 + r for r in range(WORLD.size)])
    return homes == WORLD.rank, random.integers(WORLD.size, size=len(homes)), random


@pytest.mark.parametrize("axis", range(3))
def test_owners_are_those_of_the_gathered_ranks(kit, ctx, axis):
    extents = (7, 2, 5)
    cells = np.random.default_rng(0).integers(extents, size=(200, 3), dtype="i2")
    pencils = gl.Pencils(ctx, extents).along(axis, halo=1)
    for layout in pencils, pencils.resized(extents), gl.Slabs(ctx, extents).across(axis):
        ranks = kit.upload(np.full(layout.shape, WORLD.rank))
        whole = gl.gather(ctx, layout, ranks, root=None, framework="numpy")
        assert_holds(kit, layout.owner_of(kit.upload(cells)), whole[tuple(cells.T)])
    assert layout.owner_of((6, 1, 4)) == whole[6, 1, 4]
    assert layout.owner_of([]).shape == (0,)
    for wrong, complaint in [
        ([[0, 0, 0], [0, 2, 0]], r"cells\[1\] = \{0, 2, 0\} lies outside"),
        ([[-1, 0, 0]], "lies outside"),
        (cells.T, r"shape \(3, 200\)"),
        (cells / 2, "must hold integers"),
    ]:
        with pytest.raises(gl.ArgumentError, match=complaint):
            layout.owner_of(wrong)


@pytest.mark.parametrize("staging_bytes", [100, "1M"])
def test_rows_arrive_by_sender_and_return(kit, ctx, staging_bytes):
    mine, ranks, random = swarm(1)
    position, label = random.random((len(ranks), 3)), np.arange(len(ranks), dtype="i2")
    arrays = [kit.upload(position[mine].T.copy()).T, kit.upload(label[mine])]
    (there, labels), route = gl.migrate(
        ctx, arrays, kit.upload(ranks[mine]), staging_bytes=staging_bytes
    )
    here = ranks == WORLD.rank
    assert_holds(kit, there, position[here])
    assert_holds(kit, labels, label[here])
    assert_holds(kit, arrays[0], position[mine])

    force = random.random((len(ranks), 2, 2)).astype("f4")
    assert_holds(kit, route.back(kit.upload(force[here])), force[mine])
    assert_holds(kit, route.forward(kit.upload(force[mine])), force[here])


def test_numpy_rows_may_have_any_dtype(ctx):
    mine, ranks, _ = swarm(2)
    records = np.zeros(len(ranks), [("id", ">u8"), ("name", "S3"), ("x", "f4", 3)])
    records["id"] = range(len(ranks))
    (arrived, nothing), _ = gl.migrate(
        ctx, (records[mine], np.zeros((mine.sum(), 0))), ranks[mine].tolist()
    )
    np.testing.assert_array_equal(arrived, records[ranks == WORLD.rank], strict=True)
    assert nothing.shape == (len(arrived), 0)


@pytest.mark.parametrize(
    ("rows", "ranks", "complaint"),
    [
        (np.ones(2), [0, -1], r"ranks\[1\] = -1 must be from 0"),
        (np.ones(2), [0, 2**32], r"ranks\[1\] = 4294967296"),
        (np.ones(2), [0.0, 0.5], "must hold integers"),
        (np.ones(2), [[0, 0]], "must have one axis"),
        (np.ones(3), [0, 0], r"arrays\[0\] has shape \(3,\), but ranks has 2"),
        (np.ones(2, object), [0, 0], "Python objects"),
        (np.ma.masked_equal([1, 2], 1), [0, 0], "masked"),
    ],
)
def test_wrong_arguments_fail_on_all_ranks(ctx, rows, ranks, complaint):
    with pytest.raises(gl.ArgumentError, match=f"migrate on rank {CULPRIT}.*{complaint}"):
        gl.migrate(ctx, [rows if GUILTY else np.ones(2)], ranks if GUILTY else [0, 0])
    arrived, route = gl.migrate(ctx, np.array([WORLD.rank]), [0])
    assert arrived.tolist() == (list(range(WORLD.size)) if WORLD.rank == 0 else [])
    with pytest.raises(gl.ArgumentError, match="rows have arrived here"):
        route.back(np.ones(len(arrived) + GUILTY))


@needs_peers
@pytest.mark.parametrize("odd", [[np.ones((1, 3, 2))], [np.ones((1, 2, 3), "i8")], []])
def test_ranks_must_agree_on_the_rows(ctx, odd):
    with pytest.raises(gl.ArgumentError, match="disagree"):
        gl.migrate(ctx, odd if GUILTY else [np.ones((1, 2, 3))], [0])
