"""Truncated spectra, convolutions and adjoints, against NumPy and SciPy on the whole array."""

import numpy as np
import pytest
import scipy.fft
import scipy.linalg

import gridloom as gl
from support import GUILTY, assert_refused, local, needs_peers
from test_fft import assert_close, check_both_ways, noise


def kept(n, m):
    """The modes of `n` that a grid of `m` has, and a weight that clears its Nyquist mode."""
    k = np.fft.fftfreq(m, 1 / m).round().astype(int)
    return k % n, 1.0 * ((2 * k != -m) | (m == n))


@pytest.mark.parametrize("modes", [(6, 4, 8), (5, 7, 3), (1, 2, 1), (9, 7, 12)])
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_a_truncated_spectrum_is_a_coarser_grids(kit, ctx, modes, dtype):
    extents = (9, 7, 12)
    places, weights = zip(*map(kept, extents, modes), strict=True)
    mask = np.zeros(extents)
    mask[np.ix_(*places)] = np.einsum("i,j,k", *weights)
    given = noise(extents, dtype)
    spectrum = np.fft.fftn(given, norm="forward") * mask
    smooth = np.fft.ifftn(spectrum, norm="forward")
    half = slice(None) if "complex" in dtype else slice(modes[2] // 2 + 1)
    coarse = spectrum[np.ix_(*places)][:, :, half].astype(np.result_type(given, 1j))
    smooth = (smooth if "complex" in dtype else smooth.real).astype(dtype)

    layout = gl.Pencils(ctx, extents).along(2)
    fft = check_both_ways(kit, ctx, layout, smooth, coarse, modes=modes, norm="forward")
    field = kit.make(ctx, layout, local(layout, given), dtype)
    assert_close(kit, fft.forward(field), fft.spectrum, coarse)
    numbers = kit.download(fft.wavenumbers()[0]).ravel()
    wanted = np.fft.fftfreq(modes[0], 1 / modes[0])[fft.spectrum.box.slices[0]]
    np.testing.assert_allclose(numbers, wanted)


@pytest.mark.parametrize("extents", [(8, 6, 10), (3, 1, 5)])
@pytest.mark.parametrize("options", [{}, {"transposed": False, "storage": {"halo": 1}}])
def test_the_gradient_of_a_potential(kit, ctx, extents, options):
    layout = gl.Pencils(ctx, extents).along(2, halo=1)
    fft = gl.Fft(ctx, layout, kit.dtype("float64"), **options)
    whole = noise(extents)
    rho = kit.make(ctx, layout, local(layout, whole))
    own = [kit.download(k) for k in fft.wavenumbers(nyquist="zero")]
    terms = [kit.upload(kit.download(k) ** 2) for k in fft.wavenumbers()]
    forces = fft.convolve(rho, [gl.Multiplier(factors=[k, 1j], divisor_terms=terms) for k in own])

    numbers = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in extents), indexing="ij")
    squares = sum(k**2 for k in numbers)
    potential = np.fft.fftn(whole) / np.where(squares == 0, np.inf, squares)
    for force, k in zip(forces, numbers, strict=True):
        assert_close(kit, force, layout, np.fft.ifftn(1j * k * potential).real)
    screened = gl.Multiplier(divisor_terms=[*terms, 0.5])
    assert fft.convolve(rho, screened, out=rho) is rho
    assert_close(kit, rho, layout, np.fft.ifftn(np.fft.fftn(whole) / (squares + 0.5)).real)


@pytest.mark.parametrize("dtype", ["float32", "complex64", "complex128"])
def test_a_kernel_is_any_array_in_the_spectrum(kit, ctx, dtype):
    layout = gl.Slabs(ctx, (7, 5, 6)).across(0)
    fft = gl.Fft(ctx, layout, kit.dtype("float32"))
    whole, kernel = noise(layout.extents, "float32"), noise(fft.spectrum.extents, dtype, 1)
    field = kit.make(ctx, layout, local(layout, whole), "float32")
    wanted = np.fft.irfftn(kernel * np.fft.rfftn(whole), whole.shape, (0, 1, 2)).astype("float32")
    own = local(fft.spectrum, kernel)
    assert_close(kit, fft.convolve(field, kit.upload(np.asfortranarray(own))), layout, wanted)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("whole_axis", "nz"), [(0, 9), (2, 9), (0, 19), (1, 2), (1, 1)])
def test_poisson_with_a_stretched_axis_between_two_walls(kit, ctx, whole_axis, nz, dtype):
    extents = (6, 5, nz)
    layout = gl.Pencils(ctx, extents).along(whole_axis)
    fft = gl.Fft(ctx, layout, kit.dtype(dtype), axes=(0, 1), bases=("fourier", "dct2"))
    depths = 8 ** (np.arange(nz) / nz)
    links = 2 / (depths[1:] + depths[:-1])
    below, above = np.r_[0, links] / depths, np.r_[links, 0] / depths
    matrix = np.diag(below[1:], -1) + np.diag(-below - above) + np.diag(above[:-1], 1)
    kx, ky, _ = (kit.download(k) for k in fft.wavenumbers())
    below[0] = above[-1] = np.nan
    solver = gl.Multiplier(
        divisor_terms=[-(kx**2), -(ky**2)], tridiagonal=(2, below, np.diag(matrix), above)
    )
    whole = noise(extents)
    whole -= np.average(whole.mean((0, 1)), weights=depths)
    found = fft.convolve(kit.make(ctx, layout, local(layout, whole), dtype), solver)

    modes = scipy.fft.rfft(scipy.fft.dct(whole, axis=1), axis=0)
    for i, j in np.ndindex(modes.shape[:2]):
        shifted = matrix - (i**2 + j**2) * np.eye(nz)
        modes[i, j] = scipy.linalg.lstsq(shifted, modes[i, j], 1e-12)[0]
    modes[0, 0] -= modes[0, 0, -1]
    wanted = scipy.fft.idct(scipy.fft.irfft(modes, extents[0], axis=0), axis=1)
    assert_close(kit, found, layout, wanted.astype(dtype))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_solve_whose_shift_cancels_the_rows_sums_to_rounding_ends_in_zero(kit, ctx, sign):
    nz = 200
    layout = gl.Pencils(ctx, (2, 3, nz)).along(0)
    fft = gl.Fft(ctx, layout, kit.dtype("complex128"), axes=(0,))
    beside = np.full(nz, sign * 1.0)
    centre = -sign * np.r_[1, np.full(nz - 2, 2), 1] + 3.0
    shift = -3.0 * (1 + 8 * np.finfo(float).eps)
    solver = gl.Multiplier(divisor_terms=[shift], tridiagonal=(2, beside, centre, beside))
    wanted = noise((2, 3, nz)).astype(complex)
    wanted -= wanted[:, :, -1:]
    whole = sign * np.diff(np.pad(wanted, [(0, 0), (0, 0), (1, 1)], "edge"), 2)
    found = fft.convolve(kit.make(ctx, layout, local(layout, whole), "complex128"), solver)
    np.testing.assert_allclose(kit.download(found), local(layout, wanted), atol=1e-8)


def test_adjoints_are_the_transposed_matrices(kit, ctx):
    layout = gl.Pencils(ctx, (3, 4, 6)).along(2)
    fft = gl.Fft(ctx, layout, kit.dtype("float64"), bases=("dct2", "fourier", "fourier"))
    field, modes = noise(layout.extents), noise(fft.spectrum.extents, "complex128", 1)

    def forward(u):
        return scipy.fft.rfftn(scipy.fft.dct(u, axis=0), axes=(1, 2))

    def backward(g):
        return scipy.fft.idct(scipy.fft.irfftn(g, (4, 6), axes=(1, 2)), axis=0)

    def derivatives(loss, shape, unit):
        steps = unit * np.eye(np.prod(shape))
        return np.reshape([loss(step.reshape(shape)) for step in steps], shape)

    wanted = derivatives(lambda u: np.vdot(forward(u), modes).real, field.shape, 1)
    given = kit.make(ctx, fft.spectrum, local(fft.spectrum, modes), "complex128")
    assert_close(kit, fft.forward_adjoint(given), layout, wanted)
    wanted = sum(
        unit * derivatives(lambda g: np.vdot(backward(g), field), modes.shape, unit)
        for unit in (1, 1j)
    )
    given = kit.make(ctx, layout, local(layout, field))
    assert_close(kit, fft.backward_adjoint(given), fft.spectrum, wanted)


def test_modes_above_the_extent_are_refused(ctx):
    with pytest.raises(ValueError, match="from 1 to the field's extents"):
        gl.Fft(ctx, gl.Pencils(ctx, (4, 4, 4)).along(2), modes=(4, 5, 4))


@needs_peers
@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        (lambda kit: gl.Multiplier(factors=[np.ones((2, 2, 1))]), "only one of"),
        (lambda kit: gl.Multiplier(factors=[np.ones((13, 1, 1))]), "along axis 0"),
        (lambda kit: gl.Multiplier(divisor_terms=[np.ones(12)] * 2), "one dimension"),
        (lambda kit: kit.upload(np.ones((13, 2, 2))), "values has shape"),
        (lambda kit: [], "empty"),
    ],
)
def test_a_wrong_multiplier_fails_on_all_ranks(kit, ctx, wrong, complaint):
    layout = gl.Slabs(ctx, (12, 12, 12)).across(0)
    fft = gl.Fft(ctx, layout, kit.dtype("float64"))
    field = fft.convolve(gl.zeros(ctx, layout, kit.dtype("float64")), 2)
    assert_refused(ctx, lambda: fft.convolve(field, wrong(kit) if GUILTY else 2), complaint)


@needs_peers
def test_a_refusal_fails_the_kind_of_convolution_that_the_peers_are_in(kit, ctx):
    layout = gl.Slabs(ctx, (12, 12, 12)).across(0)
    fft = gl.Fft(ctx, layout, kit.dtype("float64"))
    fft.plan_convolve([2, 3])
    field = fft.convolve(gl.zeros(ctx, layout, kit.dtype("float64")), 2)
    out = [field] if GUILTY else None
    assert_refused(ctx, lambda: fft.convolve(field, [2, 3], out=out), "out has 1")


@needs_peers
def test_a_rank_that_solves_modes_of_others_needs_all_terms(kit, ctx):
    lo, hi = (0, 0, 2 * ctx.rank), (12, 12, 2 * ctx.rank + 2)
    depth = 2 * ctx.size - 2
    layout = gl.Layout(ctx, (12, 12, depth), ((0, 0, 0), (0, 0, 0)) if GUILTY else (lo, hi))
    fft = gl.Fft(ctx, layout, kit.dtype("float64"), axes=(0, 1))
    ones = np.ones(depth)
    solver = gl.Multiplier(divisor_terms=fft.wavenumbers(), tridiagonal=(2, ones, 3 * ones, ones))
    field = gl.zeros(ctx, layout, kit.dtype("float64"))
    if ctx.size > 2:
        assert_refused(ctx, lambda: fft.convolve(field, solver), "must have all")
    else:
        pytest.skip("one rank would own the whole axis")


@needs_peers
def test_terms_beside_ghosts_are_never_taken_for_a_whole_axis(kit, ctx):
    """Two modes and their ghosts are as many as all the modes of the axis."""
    extents = (2 * ctx.size, 4)
    layout = gl.Slabs(ctx, extents).across(0)
    spectrum = layout.replace(halo=(ctx.size - 1, 0))
    fft = gl.Fft(ctx, layout, kit.dtype("complex128"), spectrum=spectrum)
    whole, factors = noise(extents, "complex128"), 1.0 + np.arange(extents[0])[:, None]
    own = np.zeros((spectrum.shape[0], 1))
    own[spectrum.owned[0]] = factors[spectrum.box.slices[0]]
    field = kit.upload(whole[layout.box.slices])
    result = kit.download(fft.convolve(field, gl.Multiplier(factors=[own])))
    np.testing.assert_allclose(
        result, np.fft.ifftn(factors * np.fft.fftn(whole))[layout.box.slices]
    )

    wider = layout.replace(halo=(ctx.size, 0))
    fft = gl.Fft(ctx, layout, kit.dtype("complex128"), spectrum=wider)
    fft.convolve(field, 2)
    terms = gl.Multiplier(factors=[factors if GUILTY else 2])
    assert_refused(ctx, lambda: fft.convolve(field, terms), f"modes of {extents[0]}")
