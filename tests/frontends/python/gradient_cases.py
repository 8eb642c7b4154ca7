"""Distributed functions beside their serial forms, for the tests of both frameworks' gradients.

A serial form takes and gives the global array. `xp` is torch or jax.numpy, and `module` is
gridloom.torch or gridloom.jax. The last of three or more ranks owns nothing of the field.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.fft

import gridloom as gl

EXTENTS = (7, 4, 6)


class Case(NamedTuple):
    source: gl.Layout
    target: gl.Layout
    distributed: Callable
    serial: Callable
    dtype: str = "float64"


def uneven(ctx, axis, extents=EXTENTS, **storage):
    owners = ctx.size - 1 if ctx.size > 2 else ctx.size
    lo, hi = [0] * len(extents), list(extents)
    lo[axis], hi[axis] = (
        min(r, owners) * extents[axis] // owners for r in (ctx.rank, ctx.rank + 1)
    )
    return gl.Layout(ctx, extents, (lo, hi), **storage)


def random(shape, dtype="float64", seed=0):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *shape))
    return (real + 1j * imaginary if "complex" in str(dtype) else real).astype(dtype)


def part(layout, whole, ghosts=0):
    """This rank's array, of a global one that may have leading axes."""
    mine = np.full(whole.shape[: -layout.ndim] + layout.shape, ghosts, whole.dtype)
    mine[(..., *layout.owned)] = whole[(..., *layout.box.slices)]
    return mine


def assert_part(layout, mine, whole):
    """Ghosts must be zero."""
    tolerance = 1e3 * np.finfo(whole.dtype).eps * np.abs(whole).max()
    np.testing.assert_allclose(mine, part(layout, whole), rtol=0, atol=tolerance, strict=True)


def along_axes(xp, upload, matrices):
    return lambda u: xp.einsum("ai,bj,ck,ijk->abc", *map(upload, matrices), u)


def real_forward(ctx, module, xp, upload):
    x = uneven(ctx, 0, halo=1, padding=ctx.rank)
    fft = module.Fft(ctx, x, "float32", norm="ortho", preserve_input=False)
    return Case(x, fft.spectrum, fft.forward, lambda u: xp.fft.rfftn(u, norm="ortho"), "float32")


def real_backward(ctx, module, xp, upload):
    x = uneven(ctx, 0)
    fft = module.Fft(ctx, x, storage={"order": "F", "halo": 1})
    return Case(fft.spectrum, x, fft.backward, xp.fft.irfftn, "complex128")


def complex_forward(ctx, module, xp, upload):
    x = uneven(ctx, 1, order="F")
    fft = module.Fft(ctx, x, "complex128", norm="forward")

    def serial(u):
        return xp.fft.fftn(u, norm="forward").conj()

    return Case(x, fft.spectrum, lambda u: fft.forward(u).conj(), serial, "complex128")


def truncated_cosines_and_sines(ctx, module, xp, upload):
    x = uneven(ctx, 0)
    fft = module.Fft(ctx, x, bases=("dct1", "dst3", "dct2"), modes=(7, 3, 4))
    matrices = [
        scipy.fft.dct(np.eye(7), 1, axis=0),
        scipy.fft.dst(np.eye(4), 3, axis=0)[:3],
        scipy.fft.dct(np.eye(6), 2, axis=0)[:4],
    ]
    return Case(x, fft.spectrum, fft.forward, along_axes(xp, upload, matrices))


def gravity(ctx, module, xp, upload, with_list=False):
    x = uneven(ctx, 0, halo=(1, 0, 0))
    fft = module.Fft(ctx, x)
    k = fft.wavenumbers()
    terms = gl.Multiplier(factors=[1j * k[2], 3], divisor_terms=[ki**2 for ki in k])
    kx, ky, kz = np.ix_(np.fft.fftfreq(7, 1 / 7), np.fft.fftfreq(4, 1 / 4), np.arange(4))
    squares = kx**2 + ky**2 + kz**2
    kernel = upload(3j * kz / np.where(squares == 0, np.inf, squares) + 0.1 * with_list)

    def distributed(u):
        return sum(fft.convolve(u, [terms, 0.1])) if with_list else fft.convolve(u, terms)

    return Case(x, x, distributed, lambda u: xp.fft.irfftn(kernel * xp.fft.rfftn(u)))


def several_multipliers(ctx, module, xp, upload):
    return gravity(ctx, module, xp, upload, with_list=True)


def filter_between_walls(ctx, module, xp, upload):
    """Type 1 weighs its end cells, so this convolution is not its own adjoint."""
    x, factors = uneven(ctx, 0), random((7,), seed=5)
    fft = module.Fft(ctx, x, bases="dct1")
    terms = gl.Multiplier(factors=[factors[:, None, None]])
    matrix = scipy.fft.idct(factors[:, None] * scipy.fft.dct(np.eye(7), 1, axis=0), 1, axis=0)
    serial = along_axes(xp, upload, [matrix, np.eye(4), np.eye(6)])
    return Case(x, x, lambda u: fft.convolve(u, terms), serial)


def transpose(ctx, module, xp, upload):
    x, z = uneven(ctx, 0, halo=1), gl.Slabs(ctx, EXTENTS).across(2, order="F", halo=(0, 2, 0))
    return Case(x, z, module.Transpose(ctx, x, z, "complex128").run, lambda u: u, "complex128")


def reversed_transpose(ctx, module, xp, upload):
    x, z = uneven(ctx, 0), gl.Slabs(ctx, EXTENTS).across(2, padding=1)
    return Case(z, x, module.Transpose(ctx, x, z).reversed().run, lambda u: u)


def stencil(ctx, module, xp, upload):
    x = uneven(ctx, 0, halo=1)
    halo = module.Halo(ctx, x, periodic=True)

    def shifted(u):
        return xp.roll(u, (1, -1), (0, 2))

    def distributed(u):
        return shifted(halo.run(u))[x.owned]

    return Case(x, x.replace(halo=0), distributed, shifted)


def deposit(ctx, module, xp, upload):
    x = uneven(ctx, 0, halo=1)
    add, owned = module.HaloSum(ctx, x, periodic=True), upload(part(x, np.ones(EXTENTS)))

    def spread(u):
        return u + 2 * xp.roll(u, (1, -1), (0, 1))

    return Case(x, x, lambda u: add.run(spread(u * owned)), spread)


CASES = [
    real_forward,
    real_backward,
    complex_forward,
    truncated_cosines_and_sines,
    gravity,
    several_multipliers,
    filter_between_walls,
    transpose,
    reversed_transpose,
    stencil,
    deposit,
]


def loss(result):
    """Not quadratic, so that its second derivative depends on the field."""
    return ((result * result.conj()).real ** 2 + (result * result * result).real).sum()


def solver(ctx, module):
    """A layout, an FFT, a tridiagonal multiplier, and a serial form of the three."""
    x = uneven(ctx, 0)
    matrix = np.diag(np.full(6, 4.0)) + np.eye(6, k=-1) + 2 * np.eye(6, k=1)
    terms = gl.Multiplier(tridiagonal=(2, np.ones(6), np.full(6, 4.0), np.full(6, 2.0)))
    return x, module.Fft(ctx, x, axes=(0, 1)), terms, lambda u: u @ np.linalg.inv(matrix).T


def two_fields(ctx, module):
    """Two layouts, a transpose between them, and two global fields."""
    x, z = uneven(ctx, 0), gl.Slabs(ctx, EXTENTS).across(2)
    return x, z, module.Transpose(ctx, x, z), [random(EXTENTS, seed=seed) for seed in (1, 2)]
