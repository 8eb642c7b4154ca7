"""An internal wave in a stratified channel, by finite volumes on a C grid.

    mpiexec -n 4 python -m mpi4py channel.py [--steps 400] [--checkpoint saved] [--picture b.svg]

The Boussinesq equations hold between free-slip walls in y and z, and x is periodic. The buoyancy
`b` is what differs from a uniform stratification, whose frequency is the unit of time. Cells grow
thinner towards the lid. A run that goes on from a checkpoint, on any number of ranks, has the bits
of an unbroken one.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import gridloom as gl

Array = np.ndarray[Any, Any]

LENGTHS = 2.0, 1.0, 1.0
WAVENUMBERS = 2 * np.pi / LENGTHS[0], np.pi / LENGTHS[1], np.pi / LENGTHS[2]
STRETCH = 1.2
STEP = np.eye(3, dtype=int)  # One cell along each axis.


class Axis:
    def __init__(self, faces: Array) -> None:
        self.faces = faces
        self.centres = (faces[1:] + faces[:-1]) / 2
        self.widths = np.pad(np.diff(faces), 1, "symmetric")  # From the ghost before cell 0.
        self.gaps = (self.widths[1:] + self.widths[:-1]) / 2  # Between centres, across each face.


def along(axis: int, line: Array, box: gl.Box, shift: int = 0) -> Array:
    """The part of `line` for `box`, shaped to broadcast."""
    part = line[box.lo[axis] + shift : box.hi[axis] + shift]
    return part.reshape([-1 if a == axis else 1 for a in range(3)])


class Field(NamedTuple):
    layout: gl.Layout
    values: Array
    normal: int | None = None  # The axis whose faces it lies on. Otherwise it lies at the centres.

    def at(self, box: gl.Box, shift: Any = (0, 0, 0)) -> Array:
        return self.values[self.layout.local(box, tuple(shift))]


class Channel:
    def __init__(self, ctx: gl.Context, size: tuple[int, ...], viscosity: float) -> None:
        nx, ny, nz = size
        self.ctx, self.viscosity, self.steps, self.time = ctx, viscosity, 0, 0.0
        x, y, z = (np.linspace(0, 1, n + 1) for n in size)
        z = np.tanh(STRETCH * z) / np.tanh(STRETCH)
        self.axes = [Axis(length * faces) for length, faces in zip(LENGTHS, (x, y, z))]

        self.cells = cells = gl.Pencils(ctx, size).along(2, halo=1)
        layouts = [cells, cells.resized((nx, ny + 1, nz)), cells.resized((nx, ny, nz + 1)), cells]
        self.fields = [Field(x, gl.zeros(ctx, x), n) for x, n in zip(layouts, (0, 1, 2, None))]
        *self.velocity, self.b = self.fields
        self.pressure = Field(cells, gl.zeros(ctx, cells))

        periodic = True, False, False
        no_flux: Any = None, "symmetric", "symmetric"
        walls: list[Any] = [
            no_flux,
            (None, "antireflect", "symmetric"),
            (None, "symmetric", "antireflect"),
            (None, "symmetric", "antisymmetric"),
        ]
        self.ghosts = gl.Halo(ctx, layouts, periodic=periodic, walls=walls)
        self.pressure_ghosts = gl.Halo(ctx, cells, periodic=periodic, walls=no_flux)

        self.fft = gl.Fft(ctx, cells, axes=(0, 1), bases=("fourier", "dct2"), reproducible=True)
        self.inverse_laplacian = self._inverse_laplacian()

    def _inverse_laplacian(self) -> gl.Multiplier:
        horizontal = zip(self.fft.wavenumbers(lengths=LENGTHS), self.axes[:2])
        terms = [(2 * np.cos(k * a.widths[0]) - 2) / a.widths[0] ** 2 for k, a in horizontal]
        z = self.axes[2]
        below, above = (1 / (gaps * z.widths[1:-1]) for gaps in (z.gaps[:-1], z.gaps[1:]))
        below[0] = above[-1] = 0
        return gl.Multiplier(divisor_terms=terms, tridiagonal=(2, below, -below - above, above))

    def wave(self) -> Array:
        """The gravest standing wave's buoyancy in this rank's cells."""
        x, y, z = (k * axis.centres for k, axis in zip(WAVENUMBERS, self.axes))
        box = self.cells.box
        shape: Array = along(0, np.cos(x), box) * along(1, np.cos(y), box)
        return shape * along(2, np.sin(z), box)

    def _flux(self, q: Field, axis: int, box: gl.Box, side: int) -> Array:
        """Through the low (0) or the high (1) side of the volumes around the points of `box`."""
        shift = side * STEP[axis]
        before, after = q.at(box, shift - STEP[axis]), q.at(box, shift)
        carrier = self.velocity[axis].at(box, shift)
        if q.normal is not None:
            carrier = (carrier + self.velocity[axis].at(box, shift - STEP[q.normal])) / 2
        distances = self.axes[axis].widths if axis == q.normal else self.axes[axis].gaps
        gradient = (after - before) / along(axis, distances, box, side)
        flux: Array = carrier * (before + after) / 2 - self.viscosity * gradient
        return flux

    def _tendency(self, q: Field, box: gl.Box) -> Array:
        """All but the pressure's part."""
        rate = np.zeros(box.shape)
        if q.normal == 2:
            rate += (self.b.at(box) + self.b.at(box, -STEP[2])) / 2
        elif q.normal is None:
            rate -= (self.velocity[2].at(box) + self.velocity[2].at(box, STEP[2])) / 2
        for a, axis in enumerate(self.axes):
            sizes = axis.gaps if a == q.normal else axis.widths[1:]
            rate -= (self._flux(q, a, box, 1) - self._flux(q, a, box, 0)) / along(a, sizes, box)
        return rate

    def _tendencies(self) -> list[Field]:
        rates = [Field(q.layout, np.empty_like(q.values)) for q in self.fields]
        splits = [q.layout.split(width=1) for q in self.fields]
        self.ghosts.start([q.values for q in self.fields])
        for q, rate, (inner, _) in zip(self.fields, rates, splits):
            rate.at(inner)[...] = self._tendency(q, inner)
            self.ctx.progress()
        self.ghosts.finish()
        for q, rate, (_, rim) in zip(self.fields, rates, splits):
            for box in rim:
                rate.at(box)[...] = self._tendency(q, box)
        return rates

    def divergence(self) -> Array:
        """As an array of `cells`."""
        self.ghosts.run([q.values for q in self.fields])
        box, result = self.cells.box, np.zeros(self.cells.shape)
        for a, (q, axis) in enumerate(zip(self.velocity, self.axes)):
            outflow = q.at(box, STEP[a]) - q.at(box)
            result[self.cells.owned] += outflow / along(a, axis.widths[1:], box)
        return result

    def _project(self) -> None:
        p = self.pressure
        self.fft.convolve(self.divergence(), self.inverse_laplacian, out=p.values)
        self.pressure_ghosts.run(p.values)
        for a, (q, axis) in enumerate(zip(self.velocity, self.axes)):
            box = q.layout.box
            q.at(box)[...] -= (p.at(box) - p.at(box, -STEP[a])) / along(a, axis.gaps, box)

    def advance(self, dt: float) -> None:
        """One step of a three-stage Runge-Kutta method."""
        starts = [q.at(q.layout.box).copy() for q in self.fields]
        for fraction in (1 / 3, 1 / 2, 1):
            for q, start, rate in zip(self.fields, starts, self._tendencies()):
                q.at(q.layout.box)[...] = start + fraction * dt * rate.at(q.layout.box)
            self._project()
        # The stratification is kept up against mixing.
        nx, ny, _ = self.cells.extents
        profile = gl.reduce(self.ctx, self.cells, self.b.values, "sum", axes=(0, 1))
        self.b.at(self.cells.box)[...] -= profile / (nx * ny)
        self.steps, self.time = self.steps + 1, self.time + dt

    def wave_amplitude(self) -> float:
        """How much of `wave` the buoyancy holds."""
        box, weighted = self.cells.box, np.zeros(self.cells.shape)
        thickness = along(2, self.axes[2].widths[1:], box) / LENGTHS[2]
        weighted[self.cells.owned] = self.b.at(box) * self.wave() * thickness
        nx, ny, _ = self.cells.extents
        return float(8 * gl.reduce(self.ctx, self.cells, weighted, "sum") / (nx * ny))

    def largest_divergence(self) -> float:
        return float(gl.reduce(self.ctx, self.cells, np.abs(self.divergence()), "max"))

    def _named_fields(self) -> dict[str, tuple[gl.Layout, Array]]:
        return {name: (q.layout, q.values) for name, q in zip("uvwb", self.fields)}

    def save(self, folder: Path) -> None:
        gl.save(self.ctx, folder, self._named_fields(), attrs={"step": self.steps, "t": self.time})

    def load(self, folder: Path) -> None:
        attrs = gl.load(self.ctx, folder, self._named_fields())
        self.steps, self.time = attrs["step"], attrs["t"]


def draw(channel: Channel, path: Path) -> None:
    """The buoyancy beside the wall at y = 0, as SVG: red is light water, and blue is heavy."""
    b = gl.gather(channel.ctx, channel.cells, channel.b.values, np.s_[:, 0, :])
    if b is None:
        return
    x, z = channel.axes[0].faces, LENGTHS[2] - channel.axes[2].faces
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LENGTHS[0]} {LENGTHS[2]}" '
        'width="800" shape-rendering="crispEdges">'
    ]
    for (i, k), value in np.ndenumerate(b / (np.abs(b).max() or 1)):
        pale = round(255 * (1 - abs(value)))
        red, blue = (255, pale) if value > 0 else (pale, 255)
        lines.append(
            f'<path d="M{x[i]:.4f} {z[k]:.4f}H{x[i + 1]:.4f}V{z[k + 1]:.4f}H{x[i]:.4f}" '
            f'fill="rgb({red},{pale},{blue})"/>'
        )
    path.write_text("\n".join([*lines, "</svg>\n"]))


def main(arguments: list[str] | None = None, comm: Any = None) -> None:
    parser = argparse.ArgumentParser(description="An internal wave in a stratified channel.")
    parser.add_argument("--size", type=int, nargs=3, default=(48, 24, 24), help="cells in x, y, z")
    parser.add_argument("--steps", type=int, default=400, help="the step to stop at")
    parser.add_argument("--dt", type=float, default=0.05)
    parser.add_argument("--amplitude", type=float, default=0.1, help="of the first buoyancy")
    parser.add_argument("--viscosity", type=float, default=3e-4, help="also the diffusivity")
    parser.add_argument("--checkpoint", type=Path, help="a folder to go on from, and to save in")
    parser.add_argument("--picture", type=Path, help="an SVG file for the last buoyancy")
    given = parser.parse_args(arguments)

    ctx = gl.Context(comm)
    channel = Channel(ctx, tuple(given.size), given.viscosity)
    channel.b.at(channel.cells.box)[...] = given.amplitude * channel.wave()
    if given.checkpoint and ctx.comm.bcast(given.checkpoint.exists()):
        channel.load(given.checkpoint)

    while channel.steps < given.steps:
        channel.advance(given.dt)
        if channel.steps % 20 != 0 and channel.steps != given.steps:
            continue
        amplitude, divergence = channel.wave_amplitude(), channel.largest_divergence()
        if not np.isfinite(amplitude):
            parser.exit(1, "The run has blown up: try a smaller --dt.\n" if ctx.rank == 0 else None)
        if given.checkpoint:
            channel.save(given.checkpoint)
        if ctx.rank == 0:
            print(
                f"step {channel.steps:5} of {given.steps}   t = {channel.time:6.2f}   "
                f"wave {amplitude:+.5f}   divergence {divergence:.1e}",
                flush=True,
            )
    if given.picture:
        draw(channel, given.picture)


if __name__ == "__main__":
    main()
