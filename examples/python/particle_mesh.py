"""Follows dark matter in a periodic, expanding box, by the particle-mesh method.

    mpiexec -n 4 python -m mpi4py particle_mesh.py [--size 64] [--steps 20] [--picture density.png]

The universe is flat and holds only matter, so small perturbations grow as the scale factor a.
Lengths count cells, and the mean density is 1. With the momentum p = a^2 dx/dt,

    dx/da = p / a^1.5,    dp/da = g / a^0.5,    div g = -1.5 (density - 1).

A particle lives on the rank of the mesh point below it, so its cloud reaches one ghost layer.
"""

import argparse
import itertools
import struct
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gridloom as gl

Array = NDArray[Any]


class Mesh:
    """Moves values between particles and mesh points, and solves for gravity."""

    def __init__(self, ctx: gl.Context, size: int) -> None:
        self.ctx, self.size = ctx, size
        self.layout = gl.Pencils(ctx, [size] * 3).along(2, halo=1)
        self.fft = gl.Fft(ctx, self.layout)
        self.add_ghosts = gl.HaloSum(ctx, self.layout, periodic=True)
        self.fill_ghosts = gl.Halo(ctx, self.layout, periodic=True)
        self.density = gl.zeros(ctx, self.layout)
        self.gravity = [gl.zeros(ctx, self.layout) for _ in range(3)]

        # Central differences of the potential, whose seven-point Laplacian is 1.5 (density - 1).
        wavenumbers = self.fft.wavenumbers(lengths=size)
        laplacian = [(2 * np.sin(k / 2)) ** 2 for k in wavenumbers]
        self.kernels = [
            gl.Multiplier(factors=[1.5j * np.sin(k)], divisor_terms=laplacian) for k in wavenumbers
        ]
        self.k = np.sqrt(sum(k**2 for k in wavenumbers))

    def lattice(self) -> Array:
        """The centres of this rank's cells."""
        centres: Array = np.mgrid[self.layout.box.slices].reshape(3, -1).T + 0.5
        return centres

    def points_below(self, position: Array) -> Array:
        points: Array = np.floor(position).astype(np.int64) % self.size
        return points

    def clouds(self, position: Array) -> Iterator[tuple[tuple[Array, ...], Array]]:
        """Cloud in cell: each particle's 8 nearest points in this rank's array, with weights."""
        first = self.points_below(position) - self.layout.box.lo + self.layout.halo
        above = position - np.floor(position)
        for corner in itertools.product((0, 1), repeat=3):
            yield tuple((first + corner).T), np.where(corner, above, 1 - above).prod(axis=1)

    def deposit(self, position: Array) -> None:
        self.density[...] = 0
        for points, weights in self.clouds(position):
            np.add.at(self.density, points, weights)
        self.add_ghosts.run(self.density)

    def gravity_at(self, position: Array) -> Array:
        """That of the present density."""
        self.fft.convolve(self.density, self.kernels, out=self.gravity)
        self.fill_ghosts.run(self.gravity)
        g = np.zeros_like(position)
        for points, weights in self.clouds(position):
            for axis, component in enumerate(self.gravity):
                g[:, axis] += weights * component[points]
        return g

    def power_spectrum(self) -> Array:
        """The mean power of the density in shells of 1, 2, ... waves in the box."""
        power = abs(self.fft.forward(self.density)) ** 2 / self.size**3
        # The spectrum of a real field holds only one mode of each conjugate pair.
        weights = np.broadcast_to(self.fft.weights(), power.shape).ravel()
        shells = np.rint(self.k * self.size / (2 * np.pi)).astype(int).ravel()
        sums = [np.bincount(shells, w, self.size + 1) for w in (weights * power.ravel(), weights)]
        total, modes = self.ctx.comm.allreduce(np.array(sums))[:, 1 : self.size // 2 + 1]
        mean: Array = total / modes
        return mean


class Particles:
    """One for each cell, of mass 1."""

    def __init__(self, mesh: Mesh, displacement: Array, a: float) -> None:
        """They start on Zel'dovich's trajectories, x = lattice + a * displacement."""
        self.mesh, self.a = mesh, a
        lattice = mesh.lattice()
        self.position = lattice + a * displacement
        self.momentum = a**1.5 * displacement
        self.label = np.ravel_multi_index(tuple(lattice.astype(int).T), mesh.layout.extents)
        self.find_gravity()

    def find_gravity(self) -> None:
        mesh = self.mesh
        ranks = mesh.layout.owner_of(mesh.points_below(self.position))
        self.leavers = int(np.count_nonzero(ranks != mesh.ctx.rank))
        arrays = [self.position, self.momentum, self.label]
        (self.position, self.momentum, self.label), _ = gl.migrate(mesh.ctx, arrays, ranks)
        mesh.deposit(self.position)
        self.gravity = mesh.gravity_at(self.position)

    def advance(self, end: float) -> None:
        """Kick, drift, kick, with factors that make linear growth exact for any step."""
        start, middle = self.a, (self.a + end) / 2
        self.momentum += self.gravity * (middle**1.5 - start**1.5) / (1.5 * start)
        self.position += self.momentum * (end - start) / middle**1.5
        self.a = end
        self.find_gravity()
        self.momentum += self.gravity * (end**1.5 - middle**1.5) / (1.5 * end)


def random_displacement(mesh: Mesh, seed: int) -> Array:
    """That of a Gaussian density with a power of k^-1.5, which is the same on any ranks."""
    box, noise = mesh.layout.box, gl.zeros(mesh.ctx, mesh.layout)
    for plane, x in zip(noise[mesh.layout.owned], range(box.lo[0], box.hi[0])):
        plane[...] = np.random.default_rng([seed, x]).normal(size=[mesh.size] * 2)[box.slices[1:]]
    amplitude = 10 * np.where(mesh.k > 0, mesh.k, np.inf) ** -0.75
    mesh.fft.convolve(noise, amplitude, out=mesh.density)
    return mesh.gravity_at(mesh.lattice()) / 1.5


def draw(values: Array, path: Path) -> None:
    """As a PNG, from black through red to white. Axis 0 goes to the right, and axis 1 up."""
    zoom = max(1, 512 // len(values))
    levels = np.kron((values - values.min()) / (np.ptp(values) or 1), np.ones((zoom, zoom))).T[::-1]
    pixels = (255 * np.clip(3 * levels[..., None] - [0, 1, 2], 0, 1)).astype(np.uint8)
    chunks = [
        b"IHDR" + struct.pack(">2I5B", *levels.shape[::-1], 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def main() -> None:
    parser = argparse.ArgumentParser(description="Follows dark matter on a mesh.")
    parser.add_argument("--size", type=int, default=64, help="cells and particles along each axis")
    parser.add_argument("--steps", type=int, default=20, help="from a = 0.02 to 1")
    parser.add_argument("--seed", type=int, default=1, help="of the initial density")
    parser.add_argument("--picture", type=Path, default="density.png", help="of the last density")
    given = parser.parse_args()
    if given.size < 2 or given.steps < 1 or given.seed < 0:
        parser.error("--size must be at least 2, --steps at least 1, and --seed at least 0")
    if given.picture.suffix.lower() != ".png" or not given.picture.parent.is_dir():
        parser.error("--picture must end in .png, and lie in a folder that exists")

    ctx = gl.Context()
    mesh = Mesh(ctx, given.size)
    times = np.linspace(0.02, 1, given.steps + 1)
    particles = Particles(mesh, random_displacement(mesh, given.seed), times[0])
    linear_power = mesh.power_spectrum() / times[0] ** 2

    def say(line: str) -> None:
        if ctx.rank == 0:
            print(line, flush=True)

    say(f"{given.size}^3 particles on {ctx.size} ranks")
    say("    step      a  particles  migrated  mean density  seconds")
    began = time.perf_counter()
    for step, a in enumerate(times[1:], 1):
        particles.advance(a)
        mine = np.array([len(particles.label), particles.leavers, mesh.density.sum()])
        count, migrated, mass = ctx.comm.allreduce(mine)
        say(
            f"{f'{step}/{given.steps}':>8} {a:6.3f} {count:10.0f} {migrated:9.0f} "
            f"{mass / given.size**3:13.10f} {time.perf_counter() - began:8.1f}"
        )

    say("\n   waves       power  over linear growth")
    for waves, (power, linear) in enumerate(zip(mesh.power_spectrum(), linear_power), 1):
        if waves.bit_count() == 1:
            say(f"{waves:8} {power:11.4g} {power / linear:19.3f}")

    slab = gl.gather(ctx, mesh.layout, mesh.density, np.s_[:, :, : 1 + given.size // 8])
    if slab is not None:
        draw(np.log(slab.mean(axis=2) + 0.1), given.picture)
        say(f"\nThe density is in {given.picture}")


if __name__ == "__main__":
    main()
