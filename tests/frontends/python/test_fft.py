import re
import weakref
from pathlib import Path

import numpy as np
import pytest
import scipy.fft

import gridloom as gl
from support import GUILTY, WORLD, assert_holds, assert_refused, local, poisoned


def noise(extents, dtype="float64", seed=0):
    values = np.random.default_rng(seed).normal(size=(2, *extents))
    return (values[0] + 1j * values[1] if "complex" in dtype else values[0]).astype(dtype)


def assert_close(kit, array, layout, whole):
    assert isinstance(array, kit.array_type)
    values = kit.download(array)
    assert values.dtype == whole.dtype
    tolerance = 100 * np.finfo(whole.dtype).eps * np.abs(whole).max()
    np.testing.assert_allclose(values[layout.owned], whole[layout.box.slices], 0, tolerance)


def check_both_ways(kit, ctx, layout, whole, modes, /, **options):
    """Each direction starts from the oracle's values."""
    fft = gl.Fft(ctx, layout, kit.dtype(whole.dtype.name), **options)
    assert fft.spectrum.extents == modes.shape
    assert fft.spectrum_dtype == kit.dtype(modes.dtype.name)
    field = kit.make(ctx, layout, local(layout, whole), whole.dtype.name)
    assert_close(kit, fft.forward(field), fft.spectrum, modes)
    assert_holds(kit, field, local(layout, whole))
    given = kit.make(ctx, fft.spectrum, local(fft.spectrum, modes), modes.dtype.name)
    assert_close(kit, fft.backward(given), layout, whole)
    return fft


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("extents", [(9, 6, 5), (7, 10), (2, 1, 8)])
def test_the_defaults_are_numpys(kit, ctx, extents, dtype):
    whole = noise(extents, dtype)
    modes = np.fft.fftn(whole) if "complex" in dtype else np.fft.rfftn(whole)
    fft = check_both_ways(kit, ctx, gl.Pencils(ctx, extents).along(-1), whole, modes)
    assert fft.spectrum.order == tuple(reversed(range(len(extents))))
    assert fft.real_axis == (None if "complex" in dtype else len(extents) - 1)


@pytest.mark.parametrize(
    ("options", "numpys"),
    [
        ({"norm": "ortho"}, {"norm": "ortho"}),
        ({"norm": "forward"}, {"norm": "forward"}),
        ({"norm": None, "axes": None}, {}),
        ({"axes": (0, 1)}, {"axes": (0, 1)}),
        ({"real_axis": 0}, {"axes": (1, 2, 0)}),
        ({"transposed": False, "strategy": "staged"}, {}),
        ({"whole_axis": 1, "storage": {"order": "F", "halo": 1}}, {}),
        ({"storage": {"order": "auto"}}, {}),
    ],
)
def test_options(kit, ctx, options, numpys):
    whole, layout = noise((9, 6, 7)), gl.Pencils(ctx, (9, 6, 7)).along(0, halo=1)
    fft = check_both_ways(kit, ctx, layout, whole, np.fft.rfftn(whole, **numpys), **options)
    if "whole_axis" in options:
        assert (fft.spectrum.order, fft.spectrum.box.shape[1]) == ((0, 1, 2), 6)


def test_an_automatic_real_axis_is_the_whole_one(kit, ctx):
    whole, layout = noise((9, 6)), gl.Slabs(ctx, (9, 6)).across(1)
    modes = np.fft.rfftn(whole, axes=(1, 0) if WORLD.size > 1 else (0, 1))
    check_both_ways(kit, ctx, layout, whole, modes, real_axis="auto")


@pytest.mark.parametrize("preserve_input", [True, False])
def test_started_transforms_of_several_fields(kit, ctx, preserve_input):
    wholes = [noise((9, 6, 5), seed=seed) for seed in range(3)]
    layout = gl.Pencils(ctx, (9, 6, 5)).along(2)
    fft = gl.Fft(ctx, layout, fields=2, preserve_input=preserve_input, reproducible=True)
    modes = fft.start_forward([kit.make(ctx, layout, local(layout, whole)) for whole in wholes])
    fft.finish()
    for some, whole in zip(modes, wholes):
        assert_close(kit, some, fft.spectrum, np.fft.rfftn(whole))
    field = fft.start_backward(modes[1])
    fft.finish()
    assert_close(kit, field, layout, wholes[1])
    with pytest.raises(gl.ArgumentError, match="fields = 17"):
        gl.Fft(ctx, layout, fields=17)


def test_a_started_transform_keeps_its_input_alive(kit, ctx):
    if kit.name != "numpy":
        pytest.skip("only NumPy's capsules hold the array object itself")
    whole, layout = noise((8, 6), "complex128"), gl.Slabs(ctx, (8, 6)).across(0)
    fft = gl.Fft(ctx, layout, whole.dtype, reproducible=True)
    modes = local(fft.spectrum, np.fft.fftn(whole))
    alive = weakref.ref(modes)
    field = fft.start_backward(modes)
    del modes
    assert alive() is not None
    fft.finish()
    assert alive() is None
    assert_close(kit, field, layout, whole)


def test_a_started_transform_refuses_a_strided_output(kit, ctx):
    layout = gl.Slabs(ctx, (8, 8)).across(0)
    fft = gl.Fft(ctx, layout, "complex128", reproducible=True)
    modes = kit.make(ctx, fft.spectrum, poisoned(fft.spectrum), "complex128")
    step = 2 if GUILTY else 1
    out = kit.upload(np.zeros((layout.shape[0], 8 * step), complex))[:, ::step]

    def call():
        fft.start_backward(modes, out)
        fft.finish()

    assert_refused(ctx, call, "out has strides")


def test_cosines_keep_a_real_field_real(kit, ctx):
    whole = noise((6, 5))
    cosines = [2 * np.cos(np.pi * np.outer(range(n), np.arange(n) + 0.5) / n) for n in whole.shape]
    layout = gl.Slabs(ctx, whole.shape).across(0)
    check_both_ways(kit, ctx, layout, whole, cosines[0] @ whole @ cosines[1].T, bases="dct2")


def cosines_and_sines(kit):
    return [kind + n for kind in ("dct", "dst") for n in ("1234" if kit.memory == "host" else "23")]


def scipys(whole, bases, **options):
    for axis, basis in bases.items():
        whole = getattr(scipy.fft, basis[:3])(whole, int(basis[3]), axis=axis, **options)
    return whole


@pytest.mark.parametrize("norm", ["ortho", "forward", "symmetric"])
def test_norms_are_scipys(kit, ctx, norm):
    whole, layout = noise((6, 5)), gl.Slabs(ctx, (6, 5)).across(0)
    theirs = {"norm": "ortho", "orthogonalize": False} if norm == "symmetric" else {"norm": norm}
    for basis in cosines_and_sines(kit):
        modes = scipys(whole, {0: basis, 1: basis}, **theirs)
        check_both_ways(kit, ctx, layout, whole, modes, bases=basis, norm=norm)


@pytest.mark.parametrize(
    ("axes", "bases", "meaning"),
    [
        ((0, 1), "dct2", {0: "dct2", 1: "dct2"}),
        (-1, "DST-III", {2: "dst3"}),
        ((2, 0), ("dst2", "dct"), {2: "dst2", 0: "dct2"}),
        ((2, 0), ("dst2", "fourier", "dct3"), {0: "dst2", 2: "dct3"}),
        ((2, 1, 0), ("dst2", "dct2", "dct3"), {0: "dst2", 1: "dct2", 2: "dct3"}),
    ],
)
def test_bases_apply_to_the_transformed_axes(kit, ctx, axes, bases, meaning):
    whole, layout = noise((6, 5, 4)), gl.Pencils(ctx, (6, 5, 4)).along(2)
    modes = scipys(whole, meaning, norm="ortho")
    check_both_ways(kit, ctx, layout, whole, modes, axes=axes, bases=bases, norm="ortho")


def test_bases_must_be_as_many_as_some_axes(ctx):
    with pytest.raises(gl.ArgumentError, match="must have 1, one for each of axes, or 3"):
        gl.Fft(ctx, gl.Pencils(ctx, (4, 4, 4)).along(0), axes=0, bases=("dct2", "dct2"))


def test_a_batch_of_strided_fields(kit, ctx):
    wholes, layout = noise((3, 8, 6, 5)), gl.Pencils(ctx, (8, 6, 5)).along(2)
    fft = gl.Fft(ctx, layout, reproducible=True)
    modes = fft.forward(kit.upload(wholes)[(slice(None), *layout.box.slices)])
    fields = fft.backward(modes)
    assert (modes.shape[0], fields.shape[0]) == (3, 3)
    for index, whole in enumerate(wholes):
        assert_close(kit, modes[index], fft.spectrum, np.fft.rfftn(whole))
        assert_close(kit, fields[index], layout, whole)


def test_a_read_only_input_is_never_overwritten():
    ctx, whole = gl.Context(), noise((8, 6))
    layout = gl.Slabs(ctx, whole.shape).across(0)
    fft = gl.Fft(ctx, layout, preserve_input=False, reproducible=True)
    field = local(layout, whole)
    field.flags.writeable = False
    np.testing.assert_allclose(fft.forward(field), np.fft.rfftn(whole)[fft.spectrum.box.slices])
    np.testing.assert_array_equal(field, local(layout, whole))


@pytest.mark.parametrize("nx", [8, 7])
def test_the_manuals_first_sample_has_a_hermitian_spectrum(nx):
    """The real part of the complex derivative is that of the spectrum's Hermitian part."""
    manual = Path(__file__).parents[3] / "docs/python.md"
    names = {"nx": nx, "ny": 6, "nz": 4, "whole": noise((nx, 6, 4))}
    exec(re.search("```python\n(.*?)```", manual.read_text(), re.DOTALL)[1], names)
    kx = np.fft.fftfreq(nx, 1 / nx)[:, None, None]
    derivative = np.fft.ifftn(1j * kx * np.fft.fftn(names["whole"])).real
    np.testing.assert_allclose(names["dv_dx"], derivative[names["z"].box.slices], atol=1e-12)


def test_several_fields_into_a_given_spectrum(kit, ctx):
    wholes = [noise((8, 6, 5), seed=seed) for seed in range(2)]
    layout, spectrum = gl.Pencils(ctx, (8, 6, 5)).along(2), gl.Slabs(ctx, (8, 6, 3)).across(1)
    fft = gl.Fft(ctx, layout, spectrum=spectrum)
    outs = [gl.zeros(ctx, spectrum, kit.dtype("complex128")) for _ in wholes]
    assert fft.forward([kit.make(ctx, layout, local(layout, w)) for w in wholes], outs) is outs
    for out, whole in zip(outs, wholes, strict=True):
        assert_close(kit, out, spectrum, np.fft.rfftn(whole))


def test_in_place(kit, ctx):
    whole, layout = noise((8, 6, 5)), gl.Pencils(ctx, (8, 6, 5)).along(2)
    fft = gl.Fft(ctx, layout, kit.dtype("float64"))
    buffer = gl.zeros(ctx, max(fft.spectrum.size, (layout.size + 1) // 2), fft.spectrum_dtype)
    field = layout.view(buffer.view(kit.dtype("float64")))
    field[...] = kit.upload(local(layout, whole))
    modes = fft.forward(field, fft.spectrum.view(buffer))
    assert_close(kit, modes, fft.spectrum, np.fft.rfftn(whole))


@pytest.mark.parametrize("halo", [0, 1])
@pytest.mark.parametrize("extents", [(9, 6, 8), (2, 1, 2)])
def test_wavenumbers_broadcast_against_the_spectrum(kit, ctx, extents, halo):
    layout = gl.Pencils(ctx, extents).along(2)
    fft = gl.Fft(ctx, layout, kit.dtype("float32"), storage={"halo": halo})
    frequencies = [np.fft.fftfreq, np.fft.fftfreq, np.fft.rfftfreq]
    periods = [
        np.rint(f(n) * n).astype("float32") for f, n in zip(frequencies, extents, strict=True)
    ]
    wholes = np.meshgrid(*periods, indexing="ij")
    for k, whole in zip(fft.wavenumbers(), wholes, strict=True):
        assert k.dtype == kit.dtype("float32")
        spread = np.broadcast_to(kit.download(k), fft.spectrum.shape)
        np.testing.assert_array_equal(spread[fft.spectrum.owned], whole[fft.spectrum.box.slices])


@pytest.mark.parametrize("extents", [(6, 5, 8), (7, 4, 5)])
def test_wavenumbers_in_radians_without_the_nyquist_mode(kit, ctx, extents):
    lengths = (2.0, 0.5, 7.0)
    fft = gl.Fft(ctx, gl.Pencils(ctx, extents).along(2), kit.dtype("float64"))
    frequencies = [np.fft.fftfreq, np.fft.fftfreq, np.fft.rfftfreq]
    for axis, k in enumerate(fft.wavenumbers(lengths=lengths, nyquist="zero")):
        n = extents[axis]
        wanted = 2 * np.pi * frequencies[axis](n, lengths[axis] / n)
        wanted[n // 2] *= n % 2
        if fft.spectrum.size > 0:
            mine = wanted[fft.spectrum.box.slices[axis]]
            np.testing.assert_allclose(kit.download(k).ravel(), mine, rtol=1e-14)
    for bad in {"lengths": (1, 2)}, {"lengths": (1, 0, 1)}, {"lengths": np.nan}, {"nyquist": "no"}:
        with pytest.raises(gl.ArgumentError, match=r"length|nyquist"):
            fft.wavenumbers(**bad)


@pytest.mark.parametrize("norm", ["symmetric", "ortho"])
@pytest.mark.parametrize(("basis", "n"), [("fourier", 8), ("dct2", 7), ("dst2", 6), ("dct4", 5)])
def test_weights_give_the_sum_of_squares(kit, ctx, norm, basis, n):
    whole = noise((5, 2, n + 1))
    layout = gl.Pencils(ctx, whole.shape).along(2)
    bases = (basis, "fourier", "fourier")
    fft = gl.Fft(ctx, layout, kit.dtype("float64"), bases=bases, norm=norm, storage={"halo": 1})
    modes = kit.download(fft.forward(kit.make(ctx, layout, local(layout, whole))))
    ghosts = np.ones(modes.shape, bool)
    ghosts[fft.spectrum.owned] = False
    power = kit.download(fft.weights()) * np.where(ghosts, 9, abs(modes) ** 2)
    assert WORLD.allreduce(power.sum()) == pytest.approx((whole**2).sum(), rel=1e-13)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_wrong_dtype_fails_the_peers_too(kit, ctx, direction):
    layout = gl.Slabs(ctx, (16, 16)).across(0)
    fft, guilty = gl.Fft(ctx, layout), WORLD.rank == 0
    source, dtype = (layout, "float64") if direction == "forward" else (fft.spectrum, "complex128")
    given = kit.make(ctx, source, poisoned(source), "float32" if guilty else dtype)

    def call():
        getattr(fft, direction)(given)
        ctx.synchronize()

    with pytest.raises(gl.Error, match="has dtype float32" if guilty else "rank 0") as raised:
        call()
    assert raised.value.kind == ("invalid_argument" if guilty else "peer_failed")


def test_only_floating_point_fields(ctx):
    with pytest.raises(gl.ArgumentError, match="dtype = float16 must be one of"):
        gl.Fft(ctx, gl.Slabs(ctx, (8, 8)).across(0), "float16")
