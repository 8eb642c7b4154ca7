"""One rank errs. Its error must say what is wrong, and the others must hear of it at once."""

import pickle

import numpy as np
import pytest

import gridloom as gl
from support import (
    CULPRIT,
    GUILTY,
    WORLD,
    assert_holds,
    assert_refused,
    local,
    needs_peers,
    numbered,
    poisoned,
    rows_and_columns,
)

EXTENTS = (2 * WORLD.size, 3 * WORLD.size)


@pytest.fixture
def layouts(ctx):
    return rows_and_columns(ctx, EXTENTS)


WRONG_INPUTS = {
    "input has dtype float32, but must have dtype float64": lambda kit, shape: kit.upload(
        np.zeros(shape), "float32"
    ),
    r"has shape \(2, 1\), but its layout has shape \(2, \d+\)": lambda kit, _: kit.upload(
        np.zeros((2, 1))
    ),
    r"has shape \(1, 1, 1, 1, 1, 1\)": lambda kit, _: kit.upload(np.zeros((1,) * 6)),
    r"has shape \(1, \d+\), but": lambda kit, shape: kit.upload(np.zeros((1, 2 * shape[1])))[
        :, ::2
    ],
    "has dtype int64": lambda kit, shape: kit.upload(np.zeros(shape[::-1]), "int64").T,
    "a float is not an array": lambda *_: 1.0,
    "there are 2 inputs, but out has 1": lambda kit, shape: [kit.upload(np.zeros(shape))] * 2,
    "the list of fields is empty": lambda *_: [],
}


@pytest.mark.parametrize("complaint", WRONG_INPUTS)
def test_a_wrong_input(kit, ctx, layouts, complaint):
    rows, columns = layouts
    plan, out = gl.Transpose(ctx, rows, columns), kit.make(ctx, columns, poisoned(columns))
    good = kit.make(ctx, rows, local(rows, numbered(EXTENTS)))
    given = WRONG_INPUTS[complaint](kit, rows.shape) if GUILTY else good
    assert_refused(ctx, lambda: plan.run(given, out), complaint)
    if GUILTY:
        assert_holds(kit, out, poisoned(columns))
    for call in [lambda: plan.run(good, out), plan.finish]:
        with pytest.raises(gl.Error, match=f"failed for good.*{complaint if GUILTY else ''}"):
            call()
    assert_holds(kit, gl.Transpose(ctx, rows, columns).run(good), local(columns, numbered(EXTENTS)))


def misaligned(shape):
    return np.zeros(8 * np.prod(shape) + 1, np.uint8)[1:].view(float).reshape(shape)


def read_only(shape):
    array = np.zeros(shape)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (read_only, "out is read-only"),
        (lambda shape: np.ma.masked_all(shape), r"\d+ masked cells"),
        (misaligned, "out is not aligned to 8 bytes"),
        (lambda shape: np.zeros(shape, ">f8"), "dtype >f8"),
        (lambda shape: np.zeros(shape, object), "dtype object"),
        (lambda shape: np.zeros(shape)[::-1], r"out has strides \(-3, 1\)"),
    ],
)
def test_a_wrong_numpy_output(make, complaint):
    ctx = gl.Context()
    rows, columns = (gl.Slabs(ctx, EXTENTS).across(axis) for axis in (0, 1))
    plan, out = gl.Transpose(ctx, rows, columns), make(columns.shape) if GUILTY else None
    assert_refused(ctx, lambda: plan.run(read_only(rows.shape), out), complaint)


def test_the_wrong_device(kit, ctx, layouts):
    if kit.memory == "host":
        pytest.skip("it takes device memory")
    host = gl.Context()
    on_device, on_host = kit.upload(np.zeros(layouts[0].shape)), np.zeros(layouts[0].shape)
    for context, right, wrong, complaint in [
        (ctx, on_device, on_host, "is on device cpu, but the context is for GPU 0"),
        (host, on_host, on_device, "is on device GPU 0, but the context is for host memory"),
    ]:
        plan = gl.Transpose(context, *layouts)
        out = gl.zeros(context, layouts[1], framework=kit.name if context is ctx else None)
        field = wrong if GUILTY else right
        assert_refused(context, lambda: plan.run(field, out), complaint)  # noqa: B023


def test_the_error_names_the_field(kit, ctx, layouts):
    layout = layouts[0].replace(halo=EXTENTS[0])  # So every rank waits for every other.
    plan = gl.Halo(ctx, layout)
    dtypes = ["float64", "int64" if GUILTY else "float64"]
    fields = [kit.make(ctx, layout, poisoned(layout), dtype) for dtype in dtypes]
    assert_refused(
        ctx, lambda: plan.run(fields), r"Halo on rank \d+: the field\[1\] has dtype int64"
    )


@pytest.mark.parametrize(
    ("make", "right", "wrong", "complaint"),
    [
        (lambda _, __, v: gl.Context(sync=v), "signal", "flags", 'sync = "flags".*signal, barrier'),
        (lambda _, __, v: gl.Context(**v), {}, {"colour": 1}, "colour"),
        (lambda _, __, v: gl.Context(timeout=v), "1min", "1 mile", "timeout = .1 mile"),
        (lambda c, x, v: gl.Halo(c, x, **v), {}, {"count": 1}, "no option 'count'"),
        (lambda c, _, v: gl.Pencils(c, (4, 4, 4), ranks=v), None, (-1, 7), "7 does not divide"),
        (lambda _, __, v: gl.Context(threads=v), 1, -1, "threads"),
        (lambda c, _, v: gl.Pencils(c, (4, v)), 4, 4.5, r"extents\[1\] = 4.5 must be an integer"),
        (lambda c, _, v: gl.Pencils(c, (4, v)), 4, 2**70, "does not fit in 64 bits"),
        (lambda c, _, v: gl.Slabs(c, (2,) * v), 2, 6, "from 1 to 5 entries"),
        (lambda c, _, v: gl.Slabs(c, (4, v)), 4, -1, "extents"),
        (lambda c, x, v: gl.Transpose(c, x, v or x), None, "y", "target must be a Layout"),
        (lambda c, x, v: gl.Transpose(c, x, x, v), float, "U3", "dtype = <U3 must be one of"),
        (lambda c, x, v: gl.Halo(c, x, periodic=v), True, "no", "must be True or False"),
        (lambda c, x, v: gl.Halo(c, x, axes=v), 0, (), "axes"),
        (lambda c, x, v: gl.zeros(c, x, framework=v), None, "jax", "framework = 'jax'"),
    ],
)
def test_constructors_fail_on_all_ranks(kit, layouts, make, right, wrong, complaint):
    ctx = gl.Context()
    with pytest.raises(gl.ArgumentError, match=f"on rank {CULPRIT}: .*{complaint}"):
        make(ctx, layouts[0], wrong if GUILTY else right)
    make(ctx, layouts[0], right)


@needs_peers
def test_types_of_one_size_still_differ(ctx, layouts):
    with pytest.raises(gl.ArgumentError, match=r"dtype = float32.*dtype = int32") as raised:
        gl.Transpose(ctx, *layouts, "int32" if GUILTY else "float32")
    assert raised.value.kind == "mismatch"


def test_local_mistakes(ctx, layouts):
    with pytest.raises(gl.ArgumentError, match=f"rank {ctx.rank}: order = 'K'"):
        layouts[0].replace(order="K")
    with pytest.raises(gl.ArgumentError, match="axis = 3"):
        gl.Pencils(ctx, (4, 4, 4)).along(3)
    with pytest.raises(gl.Error, match="without start") as raised:
        gl.Transpose(ctx, *layouts).finish()
    assert pickle.loads(pickle.dumps(raised.value)).kind == "invalid_state"
