"""The example of a stratified channel, on four ranks."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import gridloom as gl
from support import WORLD

sys.path.append(str(Path(__file__).parents[3] / "examples/python"))
import channel


@pytest.fixture(autouse=True)
def _needs_numpy_on_four_ranks(kit):
    if kit.name != "numpy" or WORLD.size != 4:
        pytest.skip("the example's tests take NumPy and four ranks")


def started(ctx, size, amplitude, viscosity):
    model = channel.Channel(ctx, size, viscosity)
    model.b.at(model.cells.box)[...] = amplitude * model.wave()
    return model


def test_a_linear_wave_keeps_its_frequency(ctx):
    errors = []
    for size in (12, 7, 9), (24, 14, 18):
        model = started(ctx, size, 1e-8, 0)
        first = model.wave_amplitude()
        for _ in range(8):  # To near the first zero, where the phase shows best.
            model.advance(0.25)
        frequency = np.arccos(model.wave_amplitude() / first) / model.time
        kx, ky, kz = channel.WAVENUMBERS
        errors.append(frequency / np.sqrt((kx**2 + ky**2) / (kx**2 + ky**2 + kz**2)) - 1)
    assert abs(errors[1]) < 0.01
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)


def test_the_divergence_stays_at_rounding(ctx):
    model = started(ctx, (11, 7, 9), 0.5, 1e-3)
    for _ in range(4):
        model.advance(0.2)
    u, v, w = (gl.gather(ctx, q.layout, q.values, root=None) for q in model.velocity)
    dx, dy, dz = np.ix_(*(np.diff(axis.faces) for axis in model.axes))
    terms = (np.roll(u, -1, 0) - u) / dx, np.diff(v, axis=1) / dy, np.diff(w, axis=2) / dz
    assert np.abs(terms[2]).max() > 0.1
    assert np.abs(sum(terms)).max() < 1e-13
    assert not v[:, [0, -1]].any() and not w[:, :, [0, -1]].any()


def test_restarts_on_other_ranks_keep_the_bits(folder):
    def run(ranks, steps, name):
        comm = WORLD.Split(WORLD.rank < ranks)
        if WORLD.rank < ranks:
            options = f"--size 11 7 9 --amplitude 0.5 --steps {steps}".split()
            files = ["--checkpoint", folder / name, "--picture", folder / f"{name}.svg"]
            channel.main([*options, *map(str, files)], comm)
        comm.Free()
        WORLD.barrier()

    run(1, 6, "unbroken")
    for ranks, steps in (4, 2), (3, 4), (2, 6):
        run(ranks, steps, "restarted")

    ctx = gl.Context(WORLD)
    one, other = (channel.Channel(ctx, (11, 7, 9), 0) for _ in range(2))
    one.load(folder / "unbroken")
    other.load(folder / "restarted")
    assert (other.steps, other.time) == (6, one.time)
    for q, r in zip(one.fields, other.fields):
        assert q.values.any() and q.values.tobytes() == r.values.tobytes()
    assert len(ElementTree.parse(folder / "restarted.svg").getroot()) == 11 * 9
