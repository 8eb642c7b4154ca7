"""Solves a periodic Poisson problem by FFT, and checks the answer with a halo exchange.

    mpiexec -n 4 python -m mpi4py poisson.py [--size 64] [--save u.npy]

The FFT inverts the seven-point Laplacian exactly, so applying that stencil to the solution gives
the right-hand side back to rounding error.
"""

import argparse
import sys

import numpy as np
from mpi4py import MPI

import gridloom as gl


def main() -> int:
    parser = argparse.ArgumentParser(description="Solves a periodic Poisson problem.")
    parser.add_argument("--size", type=int, default=64, help="cells along each axis")
    parser.add_argument("--save", help="a .npy file for the solution")
    given = parser.parse_args()
    spacing = 2 * np.pi / given.size

    ctx = gl.Context()
    layout = gl.Pencils(ctx, [given.size] * 3).along(2, halo=1)
    fft = gl.Fft(ctx, layout)
    ghosts = gl.Halo(ctx, layout, periodic=True)

    # Arrays are NumPy's, indexed by global axis, and hold this rank's cells and their ghosts.
    f, u = gl.zeros(ctx, layout), gl.zeros(ctx, layout)
    x, y, z = (spacing * index for index in np.ogrid[layout.box.slices])
    f[layout.owned] = np.sin(x) * np.exp(np.cos(y) + np.sin(2 * z))

    eigenvalues = sum(2 * np.cos(spacing * k) - 2 for k in fft.wavenumbers()) / spacing**2
    modes = fft.forward(f)
    modes /= np.where(eigenvalues == 0, np.inf, eigenvalues)  # The mean is free: make it zero.
    fft.backward(modes, out=u)

    ghosts.run(u)
    laplacian = sum(np.roll(u, 1, axis) - 2 * u + np.roll(u, -1, axis) for axis in range(3))
    error = np.abs(laplacian / spacing**2 - f)[layout.owned].max(initial=0)
    residual = ctx.comm.allreduce(error, MPI.MAX)
    if ctx.rank == 0:
        print(f"{given.size}^3 cells on {ctx.size} ranks: the largest residual is {residual:.1e}")

    if given.save:
        gl.save(ctx, given.save, layout, u)
    return 0 if residual < 1e-12 * given.size**2 else 1


if __name__ == "__main__":
    sys.exit(main())
