"""The example, against the one exact solution that it has: a plane wave before shell crossing."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI

import gridloom as gl
from support import WORLD


@pytest.fixture
def example(kit, monkeypatch):
    if (kit.name, kit.memory) != ("numpy", "host"):
        pytest.skip("the example uses NumPy")
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples" / "python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return importlib.import_module("particle_mesh")


def displacement(lattice, size):
    """Shells cross at a = 1. The phase makes particles cross the periodic edges."""
    wave = 2 * np.pi / size * np.array([1, 1, 0])
    return -np.outer(np.sin(lattice @ wave + 1), wave / (wave @ wave))


def check_plane_wave(example, ctx, size, tolerance):
    mesh = example.Mesh(ctx, size)
    particles = example.Particles(mesh, displacement(mesh.lattice(), size), 0.1)
    migrated = 0
    for a in np.linspace(0.1, 0.5, 5)[1:]:
        particles.advance(a)
        migrated += ctx.comm.allreduce(particles.leavers)
        density = gl.gather(ctx, mesh.layout, mesh.density, root=None)
        assert density.sum() == pytest.approx(size**3, rel=1e-13)
    assert (migrated > 0) == (ctx.size > 1)

    labels, position, momentum = (
        np.concatenate(ctx.comm.allgather(part))
        for part in (particles.label, particles.position, particles.momentum)
    )
    assert np.array_equal(np.sort(labels), np.arange(size**3))
    lattice = np.transpose(np.unravel_index(labels, [size] * 3)) + 0.5
    exact = displacement(lattice, size)
    assert np.linalg.norm((position - lattice) / a - exact) < tolerance * np.linalg.norm(exact)
    assert np.linalg.norm(momentum / a**1.5 - exact) < 2 * tolerance * np.linalg.norm(exact)

    power = abs(np.fft.fftn(density)) ** 2 / size**3
    shells = np.rint(np.linalg.norm(np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 3), axis=0))
    expected = [power[shells == waves].mean() for waves in range(1, size // 2 + 1)]
    np.testing.assert_allclose(mesh.power_spectrum(), expected, rtol=1e-8, atol=1e-20)


# The error is that of the mesh, and falls with its spacing.
@pytest.mark.parametrize(
    ("ranks", "size", "tolerance"), [(1, 23, 0.05), (3, 23, 0.05), (4, 45, 0.02)]
)
def test_a_plane_wave_follows_zeldovich(example, ranks, size, tolerance):
    if WORLD.size < ranks:
        pytest.skip(f"it takes {ranks} ranks")
    comm = WORLD.Split(0 if WORLD.rank < ranks else MPI.UNDEFINED)
    if comm:
        with gl.Context(comm) as ctx:
            check_plane_wave(example, ctx, size, tolerance)
        comm.Free()
    WORLD.barrier()


def test_the_program_reports_and_draws(example, folder, monkeypatch, capsys):
    picture = folder / "density.png"
    monkeypatch.setattr(sys, "argv", ["", "--size=9", "--steps=2", f"--picture={picture}"])
    example.main()
    if WORLD.rank == 0:
        words = [line.split() for line in capsys.readouterr().out.splitlines()]
        assert [(w[0], w[2], w[4]) for w in words[2:4]] == [
            (step, "729", "1.0000000000") for step in ("1/2", "2/2")
        ]
        assert picture.read_bytes().startswith(b"\x89PNG")
