"""gridloom.jax against serial JAX on the gathered array."""

import importlib
from concurrent.futures import ThreadPoolExecutor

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

jax = pytest.importorskip("jax", reason="JAX is not installed: see `make test-torch`")
glj, jnp = importlib.import_module("gridloom.jax"), jax.numpy


@pytest.fixture(autouse=True)
def _in_double_precision(kit):
    if kit.memory != "host":
        pytest.skip("gridloom.jax takes host memory")
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", True)
    yield
    jax.effects_barrier()
    jax.config.update("jax_enable_x64", before)


def assert_matches(layout, mine, whole):
    assert_part(layout, np.asarray(mine), np.asarray(whole))


@pytest.mark.parametrize("make", CASES)
def test_values_and_derivatives_under_jit(ctx, make):
    case = make(ctx, glj, jnp, np.asarray)
    batch = random((2, *case.source.extents), case.dtype)

    def derivatives(function, fields):
        u, along = fields
        gradient = jax.grad(lambda a: loss(function(a)))
        second = jax.grad(lambda a: (gradient(a) * along).real.sum())(u)
        _, tangent = jax.jvp(function, (u,), (along,))
        return function(u), tangent, jax.vmap(gradient, 1)(jnp.moveaxis(fields, 0, 1)), second

    compiled = jax.jit(derivatives, static_argnums=0)
    mine = compiled(case.distributed, part(case.source, batch, POISON))
    layouts = case.target, case.target, case.source, case.source
    for layout, *both in zip(layouts, mine, compiled(case.serial, batch), strict=True):
        assert_matches(layout, *both)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_the_gradient_of_a_kernel_without_jit(ctx, dtype):
    x = uneven(ctx, 0)
    fft = glj.Fft(ctx, x, jnp.float64)
    field, values = random(EXTENTS), random(fft.spectrum.extents, dtype, 1)
    mine = jax.grad(lambda u, k: loss(fft.convolve(u, k)), (0, 1))(
        part(x, field), part(fft.spectrum, values)
    )
    serial = jax.grad(lambda u, k: loss(jnp.fft.irfftn(k * jnp.fft.rfftn(u))), (0, 1))
    for layout, *both in zip((x, fft.spectrum), mine, jax.jit(serial)(field, values), strict=True):
        assert_matches(layout, *both)


def test_compiled_calls_keep_their_order_and_none_is_dropped(ctx):
    x, z = uneven(ctx, 0), gl.Slabs(ctx, EXTENTS).across(2)
    move = glj.Transpose(ctx, x, z)

    def own_loss(u, v):
        a, b, c = move.run(u), move.run(v), move.run(u * v)
        move.run(2 * u)
        return (jnp.sin(a) + b * b + c).sum() if ctx.rank == 0 else (b * b + jnp.sin(a)).sum()

    u, v, first = random(EXTENTS, seed=1), random(EXTENTS, seed=2), np.zeros(EXTENTS)
    first[z.box_of(0).slices] = 1
    by_u, by_v = jax.jit(jax.grad(own_loss, (0, 1)))(part(x, u), part(x, v))
    assert_matches(x, by_u, np.cos(u) + first * v)
    assert_matches(x, by_v, 2 * v + first * u)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_losses_of_different_results(ctx, wrap):
    x, z, move, fields = two_fields(ctx, glj)

    def own_loss(u, v):
        a, b = wrap(move.run)(u), wrap(move.run)(v)
        return ((a if GUILTY else b) ** 2).sum()

    by_u, by_v = jax.grad(own_loss, (0, 1))(*(part(x, field) for field in fields))
    of_culprit = np.zeros(EXTENTS)
    of_culprit[z.box_of(CULPRIT).slices] = 1
    assert_matches(x, by_u, 2 * fields[0] * of_culprit)
    assert_matches(x, by_v, 2 * fields[1] * (1 - of_culprit))


@needs_peers
def test_gradients_in_different_orders_are_refused(ctx):
    x, z, move, fields = two_fields(ctx, glj)
    pull_backs = [jax.vjp(move.run, part(x, field))[1] for field in fields]
    with pytest.raises(gl.ArgumentError, match=f"rank {CULPRIT} has .*adjoint.*the same order"):
        pull_backs[GUILTY](np.ones(z.shape))


@pytest.mark.skipif(WORLD.size < 3, reason="it takes an empty rank")
@pytest.mark.parametrize("transform", [jax.grad, jax.vmap])
@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_an_input_that_an_empty_rank_takes_for_a_constant_is_refused(ctx, wrap, transform):
    x, _, move, fields = two_fields(ctx, glj)
    u = part(x, np.stack(fields) if transform is jax.vmap else fields[0])
    function = wrap(transform(lambda a: move.run(jnp.zeros(x.shape).at[:].set(a)).sum()))
    with ThreadPoolExecutor() as other:  # A thread whose callback has failed may run no more.
        call = other.submit(lambda: jax.block_until_ready(function(u)))
    with pytest.raises(RuntimeError, match=rf"rank {CULPRIT} has .*a.at\[...\].set\(b\)"):
        call.result()


def test_steps_in_a_scan(ctx):
    x = uneven(ctx, 0, halo=1)
    halo, fft = glj.Halo(ctx, x, periodic=True), glj.Fft(ctx, x.replace(halo=0))

    def distributed(u):
        padded = jnp.zeros(x.shape).at[x.owned].set(u) + 0 * u.sum()
        shifted = jnp.roll(halo.run(padded), 1, 0)[x.owned].reshape(u.shape)
        return fft.backward(fft.forward(shifted))

    def gradient(step, u):
        def evolved(start):
            return jax.lax.scan(lambda a, _: (jnp.sin(a + step(a)), None), start, length=3)[0]

        return jax.jit(jax.grad(lambda start: loss(evolved(start))))(u)

    whole = random(EXTENTS)
    expected = gradient(lambda u: jnp.roll(u, 1, 0), whole)
    assert_matches(x.replace(halo=0), gradient(distributed, whole[x.box.slices]), expected)


def test_what_has_no_gradient_is_refused(ctx):
    x, fft, terms, serial = solver(ctx, glj)
    u = part(x, random(EXTENTS))
    assert_matches(x, jax.jit(lambda a: fft.convolve(a, terms))(u), serial(random(EXTENTS)))
    with pytest.raises(gl.Error, match=r"tridiagonal solve on rank \d+: it has no gradient"):
        jax.jit(jax.grad(lambda a: fft.convolve(a, terms).sum()))(u)
    with pytest.raises(jax.errors.TracerArrayConversionError):
        jax.grad(lambda s: fft.convolve(u, gl.Multiplier(factors=[s])).sum())(2.0)
    with pytest.raises(gl.ArgumentError, match="walls = 'zero' has no gradient"):
        glj.Halo(ctx, x, walls="zero")


def test_double_precision_must_be_enabled(ctx):
    jax.config.update("jax_enable_x64", False)
    with pytest.raises(gl.ArgumentError, match="jax_enable_x64"):
        glj.Fft(ctx, uneven(ctx, 0))


@needs_peers
def test_a_wrong_array_is_refused_while_it_is_traced():
    ctx = gl.Context(WORLD)
    slabs = gl.Slabs(ctx, (ctx.size, ctx.size))
    move = glj.Transpose(ctx, slabs.across(0), slabs.across(1))
    field = np.ones((1, ctx.size))
    with pytest.raises(gl.ArgumentError, match=f"rank {CULPRIT}: the input has shape"):
        jax.jit(move.run)(field.T) if GUILTY else move.run(field)


@needs_peers
def test_a_rank_that_skips_the_gradient_is_named():
    ctx = gl.Context(WORLD, timeout=2)
    slabs = gl.Slabs(ctx, (ctx.size, ctx.size))
    move = glj.Transpose(ctx, slabs.across(0), slabs.across(1))
    result, pull_back = jax.vjp(move.run, np.ones((1, ctx.size)))
    if not GUILTY:
        with pytest.raises(gl.Error, match=f"rank {CULPRIT}"):
            pull_back(result)
    WORLD.barrier()
