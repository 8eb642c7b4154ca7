"""What PyTorch's tensors and JAX's arrays mean beyond their memory."""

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
)

EXTENTS = (9, 8)
WHOLE = numbered(EXTENTS)


@pytest.fixture
def torch(kit):
    if kit.name != "torch":
        pytest.skip("it takes --framework=torch, as in `make test-torch`")
    return kit.module


@pytest.fixture
def jax(kit):
    if kit.memory != "host":
        pytest.skip("it takes host memory")
    jax = pytest.importorskip("jax", reason="it takes JAX, which `make test-torch` has")
    with jax.default_device(jax.devices("cpu")[0]):
        yield jax


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("call", ["run", "list", "batch", "start", "halo", "load"])
def test_autograd_notices_a_write(kit, ctx, torch, folder, call, symmetric):
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, field = gl.Transpose(ctx, rows, columns), kit.upload(local(rows, WHOLE))
    out = kit.make(ctx, columns, poisoned(columns), symmetric=symmetric)
    gl.save(ctx, folder / "u.npy", rows, field)
    if call == "start":
        plan.start(field, out)
    weight = kit.upload(np.ones(())).requires_grad_()
    of_input, of_output = (weight * field).sum(), (weight * out).sum()
    {
        "run": lambda: plan.run(field, out),
        "list": lambda: plan.run([field], [out]),
        "batch": lambda: plan.run(field[None], out[None]),
        "start": plan.finish,
        "halo": lambda: gl.Halo(ctx, columns).run(out),
        "load": lambda: gl.load(ctx, folder / "u.npy", columns, out),
    }[call]()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        of_output.backward()
    of_input.backward()
    assert weight.grad == local(rows, WHOLE).sum()


@pytest.mark.parametrize("preserve_input", [True, False])
def test_an_fft_raises_the_version_of_what_it_may_write(kit, ctx, torch, preserve_input):
    rows, _ = rows_and_columns(ctx, EXTENTS)
    fft = gl.Fft(ctx, rows, torch.float64, preserve_input=preserve_input, reproducible=True)
    field, modes = kit.upload(local(rows, WHOLE)), gl.zeros(ctx, fft.spectrum, fft.spectrum_dtype)
    before = field._version, modes._version
    fft.forward(field, modes)
    assert (field._version > before[0], modes._version > before[1]) == (not preserve_input, True)


def test_calls_work_in_inference_mode(kit, ctx, torch):
    rows, columns = rows_and_columns(ctx, EXTENTS)
    with torch.inference_mode():
        field, out = kit.upload(local(rows, WHOLE)), kit.upload(poisoned(columns))
        assert_holds(kit, gl.Transpose(ctx, rows, columns).run(field, out), local(columns, WHOLE))


@pytest.mark.filterwarnings("ignore:.*MaskedTensors", "ignore:.*torch.jit.script")
@pytest.mark.parametrize("is_output", [False, True])
@pytest.mark.parametrize("complaint", ["requires grad", "tangent", "more than its memory"])
def test_a_tensor_that_is_more_than_its_memory(kit, ctx, torch, complaint, is_output):
    layouts = rows_and_columns(ctx, EXTENTS)
    plan, arrays = gl.Transpose(ctx, *layouts), [kit.upload(poisoned(one)) for one in layouts]
    spoil = {
        "requires grad": lambda tensor: tensor.requires_grad_(),
        "tangent": lambda tensor: torch.autograd.forward_ad.make_dual(tensor, tensor + 1),
        "more than its memory": lambda tensor: torch.masked.masked_tensor(tensor, tensor < 0),
    }[complaint]
    with torch.autograd.forward_ad.dual_level():
        if GUILTY:
            arrays[is_output] = spoil(arrays[is_output])
        assert_refused(ctx, lambda: plan.run(*arrays), complaint)


@pytest.mark.parametrize("transform", ["jvp", "vmap", "grad", "functionalize"])
def test_function_transforms_are_refused(kit, ctx, torch, transform):
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan, field = gl.Transpose(ctx, rows, columns), kit.upload(local(rows, WHOLE))
    call = {
        "jvp": lambda: torch.func.jvp(plan.run, (field,), (field,)),
        "vmap": lambda: torch.func.vmap(plan.run)(field[None]),
        "grad": lambda: torch.func.grad(lambda u: plan.run(u).sum())(field),
        "functionalize": lambda: torch.func.functionalize(plan.run)(field),
    }[transform]
    with pytest.raises(gl.Error):
        call()


def test_a_lazy_tensor_is_read_but_not_written(kit, ctx, torch):
    rows, columns = rows_and_columns(ctx, EXTENTS)
    lazy = kit.upload(local(rows, 1j * WHOLE)).conj()
    assert_holds(kit, gl.Transpose(ctx, rows, columns).run(lazy.imag), local(columns, -WHOLE))
    plan = gl.Transpose(ctx, rows, columns, "complex128")
    out = plan.run(lazy)
    assert_holds(kit, out, local(columns, -1j * WHOLE))
    assert_refused(ctx, lambda: plan.run(lazy, out.conj() if GUILTY else out), "lazily conjugated")


@pytest.mark.parametrize("order", ["C", "F"])
def test_jax_arrays_are_read(jax, order):
    ctx = gl.Context()
    rows, columns = rows_and_columns(ctx, EXTENTS)
    plan = gl.Transpose(ctx, rows.replace(order=order), columns, jax.numpy.float32)
    field, out = jax.numpy.asarray(local(rows, WHOLE)), np.zeros((3, *columns.shape), "float32")
    plan.run(field, out[0])
    plan.run(jax.numpy.stack([2 * field, 3 * field]), out[1:])
    np.testing.assert_array_equal(out, [n * local(columns, WHOLE) for n in (1, 2, 3)])


@pytest.mark.parametrize("alias", [lambda array: array, np.asarray, np.from_dlpack])
def test_jax_arrays_are_never_written(jax, folder, alias):
    ctx = gl.Context()
    rows = gl.Slabs(ctx, EXTENTS).across(0, halo=1)
    field, array = local(rows, WHOLE).astype("float32"), jax.numpy.zeros(rows.shape)
    gl.save(ctx, folder / "u.npy", rows, field)
    for call in [
        lambda: gl.Transpose(ctx, rows, rows, "float32").run(field, alias(array)),
        lambda: gl.Transpose(ctx, rows, rows, "float32").start([field], [alias(array)]),
        lambda: gl.Halo(ctx, rows, "float32", periodic=True).run(alias(array)),
        lambda: gl.load(ctx, folder / "u.npy", rows, alias(array)),
    ]:
        with pytest.raises(gl.ArgumentError, match="read-only"):
            call()
    assert not array.any()
