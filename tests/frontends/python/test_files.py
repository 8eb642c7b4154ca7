import numpy as np
import pytest

import gridloom as gl
from support import WORLD, assert_holds, local, numbered, poisoned

EXTENTS = (7, 5, 6)


@pytest.mark.parametrize(
    ("dtype", "order"), [("float16", None), ("int32", "F"), ("complex128", "C")]
)
def test_numpy_loads_what_is_saved(kit, ctx, folder, dtype, order):
    layout, whole = gl.Pencils(ctx, EXTENTS).along(1, halo=1), numbered(EXTENTS).astype(dtype)
    path = folder / "field.npy"
    gl.save(ctx, path, layout, kit.make(ctx, layout, local(layout, whole), dtype), order=order)
    np.testing.assert_array_equal(np.load(path), whole, strict=True)
    assert gl.inspect_file(ctx, path) == (EXTENTS, np.dtype(dtype), order or "C")


def test_what_numpy_saves_is_loaded(kit, ctx, folder):
    layout, whole = gl.Pencils(ctx, EXTENTS).along(0, order="F"), numbered(EXTENTS)
    if WORLD.rank == 0:
        np.save(folder / "field.npy", whole.astype("float32"))
    WORLD.barrier()
    loaded = gl.load(ctx, folder / "field.npy", layout, framework=kit.name)
    assert loaded.dtype == kit.dtype("float32")
    assert_holds(kit, loaded, local(layout, whole))

    haloed = layout.replace(halo=2)
    out = kit.make(ctx, haloed, poisoned(haloed), "float32")
    assert gl.load(ctx, folder / "field.npy", haloed, out) is out
    assert_holds(kit, out, local(haloed, whole))


def test_a_strided_array_is_saved_but_not_loaded(kit, ctx, folder):
    layout, whole = gl.Pencils(ctx, EXTENTS).along(0, order="F"), numbered(EXTENTS)
    part = kit.upload(whole)[layout.box.slices]
    gl.save(ctx, folder / "field.npy", layout, part, order="f", staging_bytes="1M")
    np.testing.assert_array_equal(np.load(folder / "field.npy"), whole, strict=True)
    with pytest.raises(gl.ArgumentError, match="out has strides"):
        gl.load(ctx, folder / "field.npy", layout, part)


@pytest.mark.parametrize("name", ["u.h5", "u.nc", "u.npz", "u.vtk"])
def test_the_suffix_of_another_format_is_refused(kit, ctx, folder, name):
    layout = gl.Slabs(ctx, EXTENTS).across(0)
    with pytest.raises(gl.ArgumentError, match=name):
        gl.save(ctx, folder / name, layout, kit.upload(np.zeros(layout.shape)))
    assert not list(folder.iterdir())


def test_failures_reach_all_ranks(kit, ctx, folder):
    layout = gl.Slabs(ctx, EXTENTS).across(0)
    with pytest.raises(gl.Error, match=r"absent\.npy"):
        gl.load(ctx, folder / "absent.npy", layout)
    array = kit.upload(np.zeros((3, 3) if WORLD.rank == 0 else layout.shape))
    with pytest.raises(gl.ArgumentError, match=r"save on rank 0: the array has shape \(3, 3\)"):
        gl.save(ctx, folder / "field.npy", layout, array)
    array = kit.upload(np.zeros(layout.shape), "bfloat16")
    with pytest.raises(gl.ArgumentError, match="cannot hold dtype bfloat16"):
        gl.save(ctx, folder / "field.npy", layout, array)
    assert not list(folder.iterdir())
