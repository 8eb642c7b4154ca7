"""Walls and unlike fields, against `pywt.pad` on the gathered array."""

import numpy as np
import pytest
import pywt

import gridloom as gl
from support import GUILTY, POISON, WORLD, assert_holds, assert_refused, local, needs_peers

RULES = ["zero", "symmetric", "antisymmetric", "reflect", "antireflect"]
CHANNEL = (True, False, False)


def padded(whole, width, periodic, walls):
    """The array with `width` ghosts on each side, and which of them a call fills."""
    filled = np.ones(whole.shape, bool)
    for axis, (wraps, rules) in enumerate(zip(periodic, walls, strict=True)):
        ends = rules if isinstance(rules, tuple) else ("periodic" if wraps else rules,) * 2
        widths = [(width, width) if a == axis else (0, 0) for a in range(whole.ndim)]
        low, high = (np.apply_along_axis(pywt.pad, axis, whole, width, r or "zero") for r in ends)
        is_low = np.indices(low.shape)[axis] < width
        whole = np.where(is_low, low, high)
        filled = np.pad(filled, widths, "edge")
        for rule, ghosts in zip(ends, (np.s_[:width], np.s_[-width:]), strict=True):
            np.moveaxis(filled, axis, 0)[ghosts] &= rule is not None
    return whole, filled


def expected_part(layout, whole, width, periodic, walls):
    part = local(layout, whole)
    if layout.size > 0:
        values, filled = padded(whole, width, periodic, walls)
        box = tuple(slice(cells.start, cells.stop + 2 * width) for cells in layout.box.slices)
        near = tuple(slice(cells.start - width, cells.stop + width) for cells in layout.owned)
        part[near] = np.where(filled[box], values[box], POISON)
    return part


def whole_numbers(layout, dtype="float64"):
    parts = np.random.default_rng(layout.extents).integers(-9, 9, (2, *layout.extents))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def staggered(ctx, halo=2):
    cells = gl.Pencils(ctx, (5, 6, 3)).along(0, halo=halo)
    faces = [cells.resized(n) for n in [(5, 6, 3), (5, 7, 3), (5, 6, 4)]]
    return [*faces, cells, cells.section(np.s_[:, :, -1])]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("extents", "halo"), [((5, 7, 4), 2), ((3, 2, 1), 7)])
def test_walls_pad_as_pywavelets_does(kit, ctx, rule, extents, halo):
    layout = gl.Pencils(ctx, extents).along(0, halo=halo)
    # Where no wall is mirrored twice, even the rounding is the same.
    whole = whole_numbers(layout) / (7 if halo < min(extents) else 1)
    field = kit.make(ctx, layout, local(layout, whole))
    gl.Halo(ctx, layout, walls=rule).run(field)
    assert_holds(kit, field, expected_part(layout, whole, halo, [False] * 3, [rule] * 3))


@pytest.mark.parametrize("width", [1, 2])
def test_unlike_fields_share_a_call(kit, ctx, width):
    layouts, dtypes = staggered(ctx), ["float64", "float32", "complex64", "int16", "int64"]
    walls = [
        (None, "symmetric", ("antisymmetric", "zero")),
        (None, "antireflect", (None, "symmetric")),
        (None, ("zero", "antisymmetric"), "reflect"),
        None,
        (None, "antisymmetric"),
    ]
    plan = gl.Halo(ctx, layouts, dtypes, periodic=CHANNEL, width=width, walls=walls)
    wholes = [whole_numbers(*both) for both in zip(layouts, dtypes, strict=True)]
    fields = [
        kit.make(ctx, layout, local(layout, whole), whole.dtype.name, symmetric=width == 1)
        for layout, whole in zip(layouts, wholes, strict=True)
    ]
    plan.run(fields) if width == 1 else (plan.start(fields), plan.finish())
    for layout, whole, field, rules in zip(layouts, wholes, fields, walls, strict=True):
        wanted = expected_part(layout, whole, width, CHANNEL[: layout.ndim], rules or [None] * 3)
        assert_holds(kit, field, wanted)


@pytest.mark.parametrize("as_list", [False, True])
@pytest.mark.parametrize("kept", [np.s_[:], np.s_[1:]])
def test_a_section_keeps_the_options_of_its_axes(kit, ctx, as_list, kept):
    side = staggered(ctx)[3].section(np.s_[2, :, :])
    periodic, walls = (False, True, False), ("zero", None, "reflect")
    whole = whole_numbers(side)
    field = kit.make(ctx, side, local(side, whole))
    plan = gl.Halo(ctx, [side] if as_list else side, periodic=periodic[kept], walls=walls[kept])
    plan.run([field])
    assert_holds(kit, field, expected_part(side, whole, 2, periodic[1:], walls[1:]))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"walls": (None, "mirror", None)}, "'mirror' must be one of .*'symmetric'"),
        ({"walls": ("zero", None, None)}, "axis 0, which is periodic"),
        ({"walls": (None, "zero")}, "3 entries"),
        ({"walls": [(None, "zero", None)] * 4}, "walls for 4 layouts"),
        ({"walls": "antisymmetric", "dtype": "bool"}, "changes signs"),
        ({"width": 3}, "width = 3"),
        ({"dtype": ["float32"] * 2}, "dtype has 2"),
    ],
)
def test_wrong_options_on_one_rank_fail_all(ctx, options, complaint):
    given = options if "dtype" in options or GUILTY else {}
    with pytest.raises((gl.Error, ValueError), match=complaint):
        gl.Halo(ctx, staggered(ctx), periodic=CHANNEL, **given)


@needs_peers
def test_layouts_must_share_a_decomposition(ctx):
    slabs = gl.Slabs(ctx, (8, 8))
    with pytest.raises(gl.ArgumentError, match="0 and 1 do not share a decomposition"):
        gl.Halo(ctx, [slabs.across(0, halo=1), slabs.across(1, halo=1)])


@needs_peers
@pytest.mark.parametrize(("wrong", "complaint"), [([0], "has 2 layouts"), ([1, 0], r"field\[0\]")])
def test_a_call_takes_one_field_for_each_layout(kit, ctx, wrong, complaint):
    cells = gl.Slabs(ctx, (WORLD.size, 4)).across(0, halo=(WORLD.size, 1))
    layouts = [cells, cells.resized((WORLD.size, 5))]
    fields = [kit.make(ctx, layout, np.ones(layout.shape)) for layout in layouts]
    plan = gl.Halo(ctx, layouts, periodic=True)
    assert_refused(
        ctx, lambda: plan.run([fields[f] for f in wrong] if GUILTY else fields), complaint
    )
