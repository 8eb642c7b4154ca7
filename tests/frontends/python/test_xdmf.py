"""The tests that take `view` need VTK, whose reader ParaView uses. with_vtk.sh provides it."""

from xml.etree import ElementTree

import numpy as np
import pytest

import gridloom as gl
from support import WORLD, numbered

EXTENTS = (4, 3, 5)


@pytest.fixture
def view():
    """Gives a field's values and the positions of its points, both indexed by the viewer's axes."""
    xdmf = pytest.importorskip("vtkmodules.vtkIOXdmf2", reason="there is no VTK")
    from vtkmodules.util.numpy_support import vtk_to_numpy

    def read(path, name):
        reader = xdmf.vtkXdmfReader()
        reader.SetFileName(str(path))
        reader.Update()
        data = reader.GetOutputDataObject(0)
        is_split = data.IsA("vtkMultiBlockDataSet")
        meshes = map(data.GetBlock, range(data.GetNumberOfBlocks())) if is_split else [data]
        (mesh,) = [mesh for mesh in meshes if mesh.GetPointData().HasArray(name)]
        shape = [hi + 1 for hi in mesh.GetExtent()[1::2]]
        points = np.array([mesh.GetPoint(i) for i in range(mesh.GetNumberOfPoints())])
        values = vtk_to_numpy(mesh.GetPointData().GetArray(name)).reshape(shape, order="F")
        information = reader.GetOutputInformation(0)
        times = information.Get(reader.GetExecutive().TIME_STEPS())
        return values, [np.unique(axis) for axis in points.T], times

    return read


def store(path, array):
    if WORLD.rank == 0:
        path.parent.mkdir(exist_ok=True)
        np.save(path, array)
    WORLD.barrier()
    return path


@pytest.mark.parametrize("order", "FC")
def test_vtk_finds_each_cell_in_its_place(ctx, folder, view, order):
    layout, whole = gl.Pencils(ctx, EXTENTS).along(0), numbered(EXTENTS)
    gl.save(ctx, folder / "u.npy", layout, gl.scatter(ctx, layout, whole), order=order)
    spacing, origin = (0.5, 2, 0.25), (1, -2, 3)
    gl.save_xdmf(ctx, folder / "r.xdmf", {"u": "u.npy"}, spacing=spacing, origin=origin, time=0.1)
    values, axes, times = view(folder / "r.xdmf", "u")
    if order == "C":
        values, axes = values.T, axes[::-1]
    np.testing.assert_array_equal(values, whole, strict=True)
    for axis, n, step, first in zip(axes, EXTENTS, spacing, origin):
        np.testing.assert_array_equal(axis, first + step * np.arange(n))
    assert times == (0.1,)


def test_vtk_reads_stretched_and_staggered_grids(ctx, folder, view):
    faces = [np.arange(n + 1.0) ** 2 / 3 for n in EXTENTS]
    centres = [(axis[1:] + axis[:-1]) / 2 for axis in faces]
    grids = {"p": centres, "b": centres, "w": [*centres[:2], faces[2]], "eta": centres[:2]}
    arrays = {
        name: np.asfortranarray(numbered([len(axis) for axis in grid], series))
        for series, (name, grid) in enumerate(grids.items())
    }
    files = {name: store(folder / f"{name}.npy", array) for name, array in arrays.items()}
    gl.save_xdmf(ctx, folder / "r.xdmf", files, coordinates=grids, time=2)
    for name, grid in grids.items():
        values, axes, times = view(folder / "r.xdmf", name)
        np.testing.assert_array_equal(values.squeeze(), arrays[name])
        for axis, expected in zip(axes, grid):
            np.testing.assert_array_equal(axis, expected)
        assert times == (2,)


@pytest.mark.parametrize("dtype", "? i1 u1 i2 u2 i4 u4 i8 f4 >f8 >i2".split())
@pytest.mark.parametrize("extents", [(6,), (3, 4), (2, 1, 3)])
def test_vtk_reads_each_type(ctx, folder, view, dtype, extents):
    whole = (numbered(extents).astype("i8") - 103).astype(dtype)
    gl.save_xdmf(ctx, folder / "r.xdmf", {"u": store(folder / "u.npy", whole)}, spacing=2)
    np.testing.assert_array_equal(view(folder / "r.xdmf", "u")[0].T.squeeze(), whole.squeeze())


AWKWARD_NAME, AWKWARD_PATH = '<u\'> & "θ"', ' a & <b>: "é"/ u;1.npy'


def test_vtk_reads_awkward_names_after_a_move(ctx, folder, view):
    if WORLD.rank == 0:
        (folder / "old").mkdir()
    file = store(folder / "old" / AWKWARD_PATH, numbered(EXTENTS))
    gl.save_xdmf(ctx, folder / "old" / "r.xdmf", {AWKWARD_NAME: file})
    if WORLD.rank == 0:
        (folder / "old").rename(folder / "new")
    WORLD.barrier()
    values = view(folder / "new" / "r.xdmf", AWKWARD_NAME)[0]
    np.testing.assert_array_equal(values.T, numbered(EXTENTS))


def test_names_stay_text_and_seek_finds_the_cells(ctx, folder):
    file = store(folder / AWKWARD_PATH, numbered(EXTENTS))
    gl.save_xdmf(ctx, folder / "r.xdmf", {AWKWARD_NAME: file})
    attribute = ElementTree.parse(folder / "r.xdmf").find(".//Attribute")
    assert attribute.get("Name") == AWKWARD_NAME
    (item,) = attribute
    assert item.text == f"./{AWKWARD_PATH}"
    cells = np.fromfile(folder / item.text, offset=int(item.get("Seek")))
    shape = [int(n) for n in item.get("Dimensions").split()]
    np.testing.assert_array_equal(cells.reshape(shape), numbered(EXTENTS))


def test_wrong_arguments_leave_the_old_file(ctx, folder):
    u = {"u": store(folder / "u.npy", numbered(EXTENTS))}
    gl.save_xdmf(ctx, folder / "r.xdmf", u)
    old = (folder / "r.xdmf").read_text()
    for fields, options, complaint in [
        ({}, {}, "no fields"),
        ({"u": "absent.npy"}, {}, r"absent\.npy.*No such file"),
        ({"u\0v": u["u"]}, {}, "control characters"),
        ({"u": store(folder / "c.npy", np.zeros(3, "c8"))}, {}, "complex64"),
        ({"u": store(folder / "4.npy", np.zeros((1, 2, 3, 4)))}, {}, "4 axes"),
        (u, {"spacing": (1, 2)}, "it has 3 axes, but spacing has 2"),
        (u, {"spacing": 0}, "spacing must be positive"),
        (u, {"time": np.nan}, "time must be finite"),
        (u, {"coordinates": [range(4), range(3), range(4)]}, r"lengths \{4, 3, 4\}"),
        (u, {"coordinates": [range(4)], "spacing": 1}, "one or the other"),
        (u, {"coordinates": {"v": []}}, "'v', which is not among the fields"),
    ]:
        with pytest.raises(gl.Error, match=complaint):
            gl.save_xdmf(ctx, folder / "r.xdmf", fields, **options)
    with pytest.raises(gl.ArgumentError, match=r"ends in \.npy"):
        gl.save_xdmf(ctx, u["u"], u)
    assert (folder / "r.xdmf").read_text() == old
