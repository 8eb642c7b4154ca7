import json
import math
from pathlib import Path

import numpy as np
import pytest

import gridloom as gl
from support import GUILTY, WORLD, assert_holds, local, needs_peers, numbered, poisoned

SAMPLE = Path(__file__).parents[2] / "io" / "checkpoint_version_1"
WHOLES = {"u": numbered((5, 3, 4)), "eta": numbered((2, 3), 1).astype("float32")}


def on_root(action):
    WORLD.barrier()
    if WORLD.rank == 0:
        action()
    WORLD.barrier()


def make_fields(kit, ctx, axis, is_filled):
    fields = {}
    for name, whole in WHOLES.items():
        layout = gl.Slabs(ctx, whole.shape).across(axis, halo=axis)
        values = local(layout, whole) if is_filled else poisoned(layout)
        fields[name] = layout, kit.make(ctx, layout, values, whole.dtype.name)
    return fields


def assert_filled(kit, fields):
    for name, (layout, array) in fields.items():
        assert_holds(kit, array, local(layout, WHOLES[name]))


def assert_untouched(kit, fields):
    for layout, array in fields.values():
        assert_holds(kit, array, poisoned(layout))


def test_a_checkpoint_is_npy_files_that_any_layout_loads(kit, ctx, folder):
    path = folder / "runs" / "restart"
    attrs = {"t": 0.1 + 0.2, "dt": math.inf, "é\n": [None, True, '"'], "big": 2**100 + 1}
    attrs["random"] = np.random.default_rng(1).bit_generator.state
    saved = make_fields(kit, ctx, 0, True)
    gl.save(ctx, path, saved, attrs={**attrs, "step": np.int64(7), "shape": (np.arange(2), 3)})
    manifest = json.loads((path / "checkpoint.json").read_text(), parse_constant=pytest.fail)
    for name, whole in WHOLES.items():
        np.testing.assert_array_equal(np.load(path / manifest["fields"][name]), whole, strict=True)

    fields = make_fields(kit, ctx, 1, False)
    in_any_order = dict(reversed(fields.items())) if GUILTY else fields
    assert gl.load(ctx, path, in_any_order) == {**attrs, "step": 7, "shape": [[0, 1], 3]}
    assert_filled(kit, fields)


def test_a_save_removes_only_its_own_files(kit, ctx, folder):
    fields = make_fields(kit, ctx, 0, True)
    gl.save(ctx, folder, fields)
    foreign = {"u.npy", "notes.txt", "u.0123456789abcdef.npy", "mine.npy"}

    def meddle():
        for name in foreign:
            (folder / name).write_text(name)
        manifest = json.loads((folder / "checkpoint.json").read_text())
        manifest["fields"]["added"] = "mine.npy"
        (folder / "checkpoint.json").write_text(json.dumps(manifest))

    on_root(meddle)
    gl.save(ctx, folder, {"eta": fields["eta"]}, attrs={"energy": math.nan})
    (file,) = json.loads((folder / "checkpoint.json").read_text())["fields"].values()
    assert {path.name for path in folder.iterdir()} == {*foreign, "checkpoint.json", file}
    assert math.isnan(gl.load(ctx, folder, {})["energy"])


def test_the_sample_of_version_1_opens(kit, ctx):
    fields = make_fields(kit, ctx, 1, False)
    assert gl.load(ctx, SAMPLE, fields) == {"step": 12, "time": 0.3, "limit": math.inf, "case": "é"}
    assert_filled(kit, fields)


def test_no_field_is_written_unless_all_fit(kit, ctx, folder):
    fields = make_fields(kit, ctx, 1, False)
    with pytest.raises(gl.ArgumentError, match='no field "v"; it has "eta", "u"'):
        gl.load(ctx, SAMPLE, {**fields, "v": fields["u"]})
    with pytest.raises(gl.ArgumentError, match=r'field "u".*the file has shape \{5, 3, 4\}'):
        gl.load(ctx, SAMPLE, {"eta": fields["eta"], "u": fields["eta"]})
    with pytest.raises(gl.Error, match="there is no checkpoint"):
        gl.load(ctx, folder, fields)
    gl.save(ctx, folder, make_fields(kit, ctx, 0, True))
    on_root(lambda: next(folder.glob("u.*")).unlink())
    with pytest.raises(gl.Error, match=r'field "u".*No such file'):
        gl.load(ctx, folder, fields)
    assert_untouched(kit, fields)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda text: "\ufeff" + text.replace("\n", "\r\n"), None),
        (lambda text: text[:-9], "not valid JSON"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer format version 2"),
        (lambda text: text.replace('"u.', '"../u.'), "single component"),
        (lambda text: text.replace('"inf"', '"INF"'), "must have the one member"),
        (lambda text: '{"model": 1}', "another kind of file"),
    ],
)
def test_a_changed_manifest_is_read_or_left_alone(ctx, folder, change, complaint):
    text = change((SAMPLE / "checkpoint.json").read_text())
    on_root(lambda: (folder / "checkpoint.json").write_bytes(text.encode()))
    if complaint is None:
        assert gl.load(ctx, folder, {})["step"] == 12
        return
    for call in gl.load, gl.save:
        with pytest.raises(gl.ArgumentError, match=rf"checkpoint\.json.*{complaint}"):
            call(ctx, folder, {})
    assert [path.read_text() for path in folder.iterdir()] == [text]


def test_wrong_arguments_make_no_file(kit, ctx, folder):
    u = make_fields(kit, ctx, 0, True)["u"]
    for fields, attrs, complaint in [
        ({"../u": u}, None, "single component"),
        ({"": u}, None, "must not be empty"),
        ({"u" * 201: u}, None, "the limit is 200"),
        ({"u": u[1]}, None, 'field "u": it must be a pair'),
        ({"u": u}, {"z": 1j}, r"attrs\['z'\] is a complex"),
        ({"u": u}, {1: 2}, "has the key 1"),
    ]:
        with pytest.raises(gl.ArgumentError, match=complaint):
            gl.save(ctx, folder, fields if GUILTY else {"u": u}, attrs=attrs if GUILTY else None)
    with pytest.raises(gl.ArgumentError, match="only a checkpoint holds attrs"):
        gl.save(ctx, folder / "u.npy", *u, attrs={})
    assert not list(folder.iterdir())


@needs_peers
def test_ranks_must_agree(kit, ctx, folder):
    fields = make_fields(kit, ctx, 0, True)
    with pytest.raises(gl.ArgumentError, match=r"disagree.*attrs"):
        gl.save(ctx, folder, fields, attrs={"rank": WORLD.rank})
    with pytest.raises(gl.ArgumentError, match=r"disagree.*fields"):
        gl.load(ctx, SAMPLE, {} if GUILTY else fields)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("dtype", "index"), [("f8", 2), (">f4", -1)])
def test_one_record_is_loaded(kit, ctx, folder, order, dtype, index):
    months = np.asarray(numbered((4, 5, 3)) / 7, dtype, order=order)
    on_root(lambda: np.save(folder / "wind.npy", months))
    top = gl.Slabs(ctx, (5, 3)).across(1, halo=1)
    out = kit.make(ctx, top, poisoned(top))
    for wrong, complaint in (4, "the file has 4 records"), (None, "index picks one record"):
        with pytest.raises(gl.ArgumentError, match=complaint):
            gl.load(ctx, folder / "wind.npy", top, out=out, index=wrong, convert=True)
    gl.load(ctx, folder / "wind.npy", top, out=out, index=index, convert=True, staging_bytes=100)
    assert_holds(kit, out, local(top, months[index].astype("f8")))


@pytest.mark.parametrize(
    ("values", "target"),
    [
        (np.arange(2**16, dtype="u2").view("f2"), "float32"),
        (np.array([0.1, -1e-50, np.inf]), "float32"),
        (np.array([2**63 + 1, 3], "u8"), "float64"),
        (np.array([-128, 127]), "int8"),
        (np.array([True, False]), "complex64"),
        (np.array([0.1 + 1j, -3j], ">c16"), "complex64"),
    ],
)
def test_conversion_is_numpys(kit, ctx, folder, values, target):
    on_root(lambda: np.save(folder / "u.npy", values))
    layout = gl.Slabs(ctx, values.shape).across(0)
    out = kit.make(ctx, layout, poisoned(layout), target)
    with pytest.raises(gl.ArgumentError, match="convert allows that"):
        gl.load(ctx, folder / "u.npy", layout, out)
    gl.load(ctx, folder / "u.npy", layout, out, convert=True)
    assert_holds(kit, out, local(layout, values.astype(target)))


@pytest.mark.parametrize(
    ("last", "target", "complaint"),
    [
        (-1, "uint64", "holds -1, which is no uint64"),
        (1j, "float64", "keep"),
        (1.0, "int32", "keep"),
    ],
)
def test_a_conversion_that_loses_values_writes_nothing(kit, ctx, folder, last, target, complaint):
    on_root(lambda: np.save(folder / "u.npy", [0] * 20 + [last]))
    layout = gl.Slabs(ctx, [21]).across(0)
    out = kit.make(ctx, layout, poisoned(layout), target)
    with pytest.raises(gl.ArgumentError, match=complaint):
        gl.load(ctx, folder / "u.npy", layout, out, convert=True, staging_bytes=48)
    assert_holds(kit, out, poisoned(layout))
