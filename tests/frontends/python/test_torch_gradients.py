"""gridloom.torch against serial PyTorch on the gathered array."""

import gc
import importlib
from functools import partial

import numpy as np
import pytest

import gridloom as gl
from gradient_cases import (
    CASES,
    EXTENTS,
    assert_part,
    loss,
    part,
    random,
    solver,
    two_fields,
    uneven,
)
from support import CULPRIT, GUILTY, POISON, WORLD, needs_peers

torch = pytest.importorskip("torch", reason="PyTorch is not installed: see `make test-torch`")
glt = importlib.import_module("gridloom.torch")
checkpoint = partial(
    importlib.import_module("torch.utils.checkpoint").checkpoint, use_reentrant=False
)


@pytest.fixture(autouse=True)
def _on_tensors(kit):
    if kit.name != "torch":
        pytest.skip("it takes --framework=torch")


@pytest.fixture
def compiled(kit):
    """Inductor needs a C++ compiler or Triton, which GPU machines often lack."""
    backend = "inductor" if kit.memory == "host" else "aot_eager"
    return partial(torch.compile, fullgraph=True, backend=backend)


@pytest.fixture(params=["eager", "compiled"])
def either(request, compiled):
    torch.compiler.reset()
    return compiled if request.param == "compiled" else lambda function: function


def leaf(kit, values):
    return kit.upload(values).requires_grad_()


def assert_matches(layout, mine, whole):
    assert_part(layout, mine.numpy(force=True), whole.numpy(force=True))


@pytest.mark.parametrize("make", CASES)
def test_values_and_two_derivatives(kit, ctx, make):
    case = make(ctx, glt, torch, kit.upload)
    whole, direction = (random(case.source.extents, case.dtype, seed) for seed in (1, 2))

    def derivatives(function, field, along):
        u = leaf(kit, field)
        result = function(u)
        (first,) = torch.autograd.grad(loss(result), u, create_graph=True)
        (second,) = torch.autograd.grad(first, u, kit.upload(along))
        np.testing.assert_array_equal(u.numpy(force=True), field)
        return result, first, second

    mine = derivatives(
        case.distributed, *(part(case.source, a, POISON) for a in (whole, direction))
    )
    expected = derivatives(case.serial, whole, direction)
    for layout, *both in zip((case.target, case.source, case.source), mine, expected, strict=True):
        assert_matches(layout, *both)


@pytest.mark.parametrize("make", CASES)
def test_batches_of_gradients_and_tangents(kit, ctx, make):
    case = make(ctx, glt, torch, kit.upload)
    whole = random((2, *case.source.extents), case.dtype)
    mine = kit.upload(part(case.source, whole))

    def gradients(function, batch):
        return torch.vmap(torch.func.grad(lambda u: loss(function(u))), 1)(batch.movedim(0, 1))

    expected = gradients(case.serial, kit.upload(whole))
    assert_matches(case.source, gradients(case.distributed, mine), expected)
    _, tangent = torch.func.jvp(case.distributed, (mine[0],), (mine[1],))
    assert_matches(case.target, tangent, case.serial(kit.upload(whole[1])))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_the_gradient_of_a_kernel(kit, ctx, dtype):
    x = uneven(ctx, 0)
    fft = glt.Fft(ctx, x, torch.float64)
    field, values = random(EXTENTS), random(fft.spectrum.extents, dtype, 1)
    u, kernel = leaf(kit, part(x, field)), leaf(kit, part(fft.spectrum, values))
    scaled = gl.Multiplier(kernel, factors=[1j * fft.wavenumbers()[2]])
    loss(fft.convolve(u, kernel) + fft.convolve(u, scaled)).backward()

    whole, serial = leaf(kit, field), leaf(kit, values)
    factor = kit.upload(1 + 1j * np.arange(4))
    loss(torch.fft.irfftn(factor * serial * torch.fft.rfftn(whole))).backward()
    assert_matches(x, u.grad, whole.grad)
    assert_matches(fft.spectrum, kernel.grad, serial.grad)


def test_gradcheck(kit, ctx):
    """It varies each element in turn, so every rank needs as many."""
    slabs = gl.Slabs(ctx, (ctx.size, ctx.size))
    x, y = slabs.across(0, halo=(1, 0)), slabs.across(1)
    halo, add = (kind(ctx, x, periodic=True) for kind in (glt.Halo, glt.HaloSum))
    move, fft = glt.Transpose(ctx, x, y), glt.Fft(ctx, y)

    def function(u):
        v = move.run(add.run(halo.run(u).sin()))
        return total(fft.backward(fft.forward(v) ** 2))

    class Total(torch.autograd.Function):
        """The sum over the ranks, which is its own adjoint."""

        forward = staticmethod(lambda _, a: kit.upload(WORLD.allreduce(a.numpy(force=True))))
        backward = staticmethod(lambda _, gradient: Total.apply(gradient))

    def total(array):
        return Total.apply(array) / ctx.size

    def of_shared(u):
        return function(total(u) * (1 + ctx.rank))

    shared = leaf(kit, random(x.shape))
    assert torch.autograd.gradcheck(of_shared, shared, fast_mode=False)
    torch.manual_seed(0)
    assert torch.autograd.gradgradcheck(of_shared, shared, fast_mode=True)


@pytest.mark.parametrize("make", CASES)
def test_every_call_traces_whole(kit, ctx, make):
    case = make(ctx, glt, torch, kit.upload)
    whole = random(case.source.extents, case.dtype)
    u, serial = leaf(kit, part(case.source, whole)), leaf(kit, whole)
    torch.compiler.reset()
    result = torch.compile(lambda a: case.distributed(a), fullgraph=True, backend="aot_eager")(u)
    loss(result).backward()
    loss(case.serial(serial)).backward()
    assert_matches(case.target, result, case.serial(serial))
    assert_matches(case.source, u.grad, serial.grad)


def test_compiled_calls_keep_their_order_and_none_is_dropped(kit, ctx, compiled):
    x, z = uneven(ctx, 0), gl.Slabs(ctx, EXTENTS).across(2, order="F")
    move, fft = glt.Transpose(ctx, x, z), glt.Fft(ctx, x)
    is_first = ctx.rank == 0

    def step(u, v, kernel):
        a, b = move.run(u), move.run(v)
        fft.forward(u)  # No rank uses this.
        # Ranks need the two results in opposite orders.
        mixed = a.sin() + b * b if is_first else b * b + a.sin()
        filtered = fft.backward((kernel * fft.forward(v).conj()).conj())
        again = move.run(v.detach())
        return mixed, filtered, again if is_first else None

    fields = [random(EXTENTS, seed=1), random(EXTENTS, seed=2), random((7, 4, 4), seed=3)]
    layouts = x, x, fft.spectrum
    u, v, kernel = serial = [leaf(kit, field) for field in fields]
    expected = u.sin() + v * v, torch.fft.irfftn(kernel * torch.fft.rfftn(v))
    (loss(expected[0]) + loss(expected[1])).backward()

    function = compiled(step)
    for _ in range(2):
        mine = [leaf(kit, part(*both)) for both in zip(layouts, fields, strict=True)]
        mixed, filtered, again = function(*mine)
        fft.forward(mine[0])  # The last call must not have been put off until backward().
        (loss(mixed) + loss(filtered)).backward()
        assert_matches(z, mixed, expected[0])
        if is_first:
            assert_matches(z, again, v)
        for layout, own, whole in zip(layouts, mine, serial, strict=True):
            assert_matches(layout, own.grad, whole.grad)


def test_a_rank_may_compile_what_the_others_do_not(kit, ctx):
    """It also has two contexts, a batch, and a second run before the first one's backward()."""
    x, _, move, fields = two_fields(ctx, glt)
    back = two_fields(gl.Context(WORLD, memory=kit.memory), glt)[2].reversed()

    def step(u):
        return torch.vmap(lambda a: back.run(move.run(a).sin()) + back.run(move.run(a)))(u)

    torch.compiler.reset()
    function = torch.compile(step, fullgraph=True, backend="aot_eager") if GUILTY else step
    u, whole = leaf(kit, part(x, np.stack(fields))), leaf(kit, np.stack(fields))
    loss(function(function(u))).backward()
    once = whole.sin() + whole
    loss(once.sin() + once).backward()
    assert_matches(x, u.grad, whole.grad)
    with torch.inference_mode():
        assert_matches(x, function(u), once)


def test_steps_that_are_recomputed(kit, ctx, either):
    x, _, move, fields = two_fields(ctx, glt)
    back = move.reversed()

    def evolved(step, u):
        return checkpoint(step, checkpoint(step, u))

    u, whole = leaf(kit, part(x, fields[0])), leaf(kit, fields[0])
    loss(either(partial(evolved, lambda a: back.run(move.run(a).sin()).exp()))(u)).backward()
    loss(evolved(lambda a: a.sin().exp(), whole)).backward()
    assert_matches(x, u.grad, whole.grad)


@needs_peers
def test_losses_of_different_results_are_refused_until_they_include_both(kit, ctx, either):
    x, z, move, fields = two_fields(ctx, glt)
    u, v = (leaf(kit, part(x, field)) for field in fields)
    is_guilty = bool(GUILTY)

    @either
    def own_loss(u, v, includes_both):
        a, b = move.run(u), move.run(v)
        used, unused = (a, b) if is_guilty else (b, a)
        return used.square().sum() + (0 * unused.sum() if includes_both else 0)

    total = own_loss(u, v, False)
    with pytest.raises(gl.ArgumentError, match=rf"rank {CULPRIT} has .*adjoint.*loss does not use"):
        total.backward()
    assert (u.grad, v.grad) == (None, None)

    own_loss(u, v, True).backward()
    of_culprit = np.zeros(EXTENTS)
    of_culprit[z.box_of(CULPRIT).slices] = 1
    assert_part(x, kit.download(u.grad), 2 * fields[0] * of_culprit)
    assert_part(x, kit.download(v.grad), 2 * fields[1] * (1 - of_culprit))


@needs_peers
@pytest.mark.parametrize("mistake", ["order", "fewer results", "constant", "batch", "plan"])
def test_calls_that_do_not_pair_up_are_refused(kit, ctx, mistake):
    x, z, move, fields = two_fields(ctx, glt)
    twin = glt.Transpose(ctx, x, z)
    u, v = (leaf(kit, part(x, field)) for field in fields)

    def program(own):
        a = move.run(u.detach() if own == "constant" else u).sum()
        b = (
            (twin if own == "plan" else move)
            .run(torch.stack([v, v]) if own == "batch" else v)
            .sum()
        )
        for total in {"order": [a, b], "fewer results": [b], "constant": [a + b]}.get(own, [b, a]):
            total.backward()
        move.run(u)

    with pytest.raises(gl.ArgumentError, match=f"the ranks disagree: .* rank {CULPRIT} has"):
        program(mistake if GUILTY else None)
    assert_matches(z, move.run(u), kit.upload(fields[0]))


def test_results_can_be_written_and_outlive_their_plans(kit, ctx):
    x = uneven(ctx, 0, halo=1, padding=1)
    u = leaf(kit, part(x, random(EXTENTS)))
    result = glt.Fft(ctx, x).convolve(u, gl.Multiplier(factors=[2])).mul_(3)
    gc.collect()
    result.sum().backward()  # Its gradient has strides of 0.
    assert_part(x, kit.download(u.grad), np.full(EXTENTS, 6.0))


def test_calls_follow_the_current_stream(kit, ctx):
    if kit.memory == "host":
        pytest.skip("it takes a GPU")
    x = uneven(ctx, 0)
    fft, whole = glt.Fft(ctx, x), random(EXTENTS)
    u, busy = leaf(kit, part(x, whole)), torch.ones(4096, 4096, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        late = (busy @ busy @ busy)[0, 0] / 4096**2 * 2
        fft.backward(fft.forward(late * u)).square().sum().backward()
        assert_part(x, kit.download(u.grad), 8 * whole)


def test_a_tridiagonal_solve_runs_but_refuses_its_gradient(kit, ctx):
    x, fft, terms, serial = solver(ctx, glt)
    result = fft.convolve(leaf(kit, part(x, random(EXTENTS))), terms)
    assert_part(x, result.numpy(force=True), serial(random(EXTENTS)))
    with pytest.raises(gl.Error, match=r"tridiagonal solve on rank \d+: it has no gradient"):
        result.sum().backward()


def test_what_has_no_gradient_is_refused(kit, ctx):
    x = uneven(ctx, 0, halo=1)
    with pytest.raises(gl.ArgumentError, match="walls = 'symmetric' has no gradient"):
        glt.Halo(ctx, x, walls="symmetric")
    with pytest.raises(gl.ArgumentError, match="a plan for each layout"):
        glt.Halo(ctx, [x, x])
    with pytest.raises(gl.ArgumentError, match="symmetric_only"):
        glt.Transpose(ctx, x, x, symmetric_only=True)
    with pytest.raises(gl.ArgumentError, match=r"divisor_terms\[0\] requires grad"):
        gl.Multiplier(divisor_terms=[leaf(kit, np.ones(4))])
    with pytest.raises(gl.ArgumentError, match="the modes are real"):
        glt.Fft(ctx, x, bases="dct2").convolve(kit.upload(np.ones(x.shape)), 1j)


@needs_peers
@pytest.mark.parametrize("mistake", ["shape", "dtype"])
def test_a_halo_does_not_broadcast_or_convert_its_field(kit, mistake):
    ctx = gl.Context(WORLD, memory=kit.memory)
    x = gl.Slabs(ctx, (2 * ctx.size, 3)).across(0, halo=(2 * ctx.size, 0))
    halo, field = glt.Halo(ctx, x, periodic=True), kit.upload(np.ones(x.shape))
    wrong, complaint = (
        (field[:1], r"\(1, 3\)") if mistake == "shape" else (field.float(), "float32")
    )
    with pytest.raises(gl.ArgumentError, match=f"rank {CULPRIT}: the input has .*{complaint}"):
        halo.run(wrong if GUILTY else field)


@needs_peers
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_rank_that_skips_backward_is_named(kit, goes_on):
    ctx = gl.Context(WORLD, memory=kit.memory, timeout=2)
    x = gl.Slabs(ctx, (2 * ctx.size,) * 3).across(0)
    fft, u = glt.Fft(ctx, x), leaf(kit, np.ones(x.shape))
    total = fft.backward(fft.forward(u)).sum()

    if not GUILTY:
        with pytest.raises(gl.Error, match=rf"rank {CULPRIT} .*run backward\(\)"):
            total.backward()
    elif goes_on:  # Its next transform must not be taken for the adjoint that the others run.
        with pytest.raises(gl.Error, match=r"run backward\(\)"):
            fft.forward(u)
    WORLD.barrier()
