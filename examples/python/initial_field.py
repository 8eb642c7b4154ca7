"""Recovers the initial state of a Burgers flow in a plane from a later one, by gradient descent.

    mpiexec -n 4 python -m mpi4py initial_field.py [--size 64] [--device] [--plot loss.svg]
    torchrun --nproc-per-node 4 initial_field.py

A time step advects with a halo exchange, and diffuses with an FFT. PyTorch takes the gradient of
the misfit back through all steps, and each rank gets the part for its own cells.
"""

import argparse
import math
import os
import sys
from pathlib import Path

import torch  # type: ignore[import-not-found, unused-ignore]

import gridloom as gl
import gridloom.torch as glt

VISCOSITY, DURATION = 0.05, 0.4


def start(on_gpu: bool) -> gl.Context:
    if on_gpu:
        launchers = ("LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")
        local_rank = next((int(os.environ[name]) for name in launchers if name in os.environ), 0)
        torch.cuda.set_device(local_rank % torch.cuda.device_count())
    if not torch.distributed.is_torchelastic_launched():
        return gl.Context(memory="device" if on_gpu else "host")
    torch.distributed.init_process_group("gloo")
    ctx = gl.Context.from_torch(memory="device" if on_gpu else "host")
    torch.distributed.destroy_process_group()  # It only had to swap addresses.
    return ctx


class Burgers:
    """u_t + u (u_x + u_y) = VISCOSITY (u_xx + u_yy), on a periodic square with sides of 2 pi."""

    def __init__(self, ctx: gl.Context, layout: gl.Layout) -> None:
        self.spacing = 2 * math.pi / layout.extents[0]
        self.steps = math.ceil(4 * DURATION / self.spacing)
        self.dt = DURATION / self.steps
        self.padded = layout.replace(halo=1)
        self.ghosts = glt.Halo(ctx, self.padded, torch.float64, periodic=True)
        self.fft = glt.Fft(ctx, layout, torch.float64)
        decays = [(-VISCOSITY * self.dt * k**2).exp() for k in self.fft.wavenumbers()]
        self.diffusion = gl.Multiplier(factors=decays)

    def evolve(self, u: torch.Tensor) -> torch.Tensor:
        owned = self.padded.owned
        for _ in range(self.steps):
            flux = u.new_zeros(self.padded.shape)
            flux[owned] = u * u / 2
            flux = self.ghosts.run(flux)
            change = flux.roll(-1, 0) - flux.roll(1, 0) + flux.roll(-1, 1) - flux.roll(1, 1)
            u = self.fft.convolve(u - self.dt / (2 * self.spacing) * change[owned], self.diffusion)
        return u


def plot(path: Path, losses: list[float]) -> None:
    """Draws them on a logarithmic scale, as SVG."""
    logs = [math.log10(loss) for loss in losses]
    top, bottom = math.floor(max(logs)) + 1, math.floor(min(logs))

    def height(log: float) -> float:
        return 20 + 300 * (top - log) / (top - bottom)

    points = " ".join(f"{60 + 520 * i / len(logs):.1f},{height(y):.1f}" for i, y in enumerate(logs))
    decades = "".join(
        f'<path d="M60 {height(y):.1f}h520" stroke="#ddd"/>'
        f'<text x="10" y="{height(y) + 4:.1f}">1e{y}</text>\n'
        for y in range(bottom, top + 1)
    )
    path.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 360" font-family="sans-serif" '
        f'font-size="13">\n<rect width="600" height="360" fill="white"/>\n{decades}'
        f'<polyline points="{points}" fill="none" stroke="#1f77b4" stroke-width="2"/>\n'
        '<text x="320" y="348" text-anchor="middle">'
        f"mean squared misfit over {len(logs)} iterations</text>\n</svg>\n"
    )


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError(text)
    return number


def main() -> int:
    parser = argparse.ArgumentParser(description="Recovers an initial field by gradient descent.")
    parser.add_argument("--size", type=positive, default=64, help="cells along each axis")
    parser.add_argument("--iterations", type=positive, default=60)
    parser.add_argument("--device", action="store_true", help="runs on GPUs")
    parser.add_argument("--plot", type=Path, default="loss.svg", help="an SVG file for the loss")
    given = parser.parse_args()
    if given.device and not torch.cuda.is_available():
        parser.error("--device: PyTorch finds no GPU")

    ctx = start(given.device)
    layout = gl.Slabs(ctx, [given.size] * 2).across(0)
    flow = Burgers(ctx, layout)
    one_each = gl.Slabs(ctx, [ctx.size, 1]).across(0)

    def mean_square(field: torch.Tensor) -> float:
        mine = field.detach().square().sum().reshape(1, 1)
        return float(gl.gather(ctx, one_each, mine, root=None).sum() / given.size**2)

    x, y = (
        flow.spacing * torch.arange(lo, hi, dtype=torch.float64, device=ctx.gpu)
        for lo, hi in zip(*layout.box)
    )
    truth = 0.6 * x[:, None].sin() * y.cos() + 0.3 * (2 * x[:, None] + y).cos()
    observed = flow.evolve(truth)

    guess = torch.zeros_like(truth, requires_grad=True)
    optimizer = torch.optim.SGD([guess], lr=0.4, momentum=0.5)
    losses = []
    for _ in range(given.iterations):
        optimizer.zero_grad()
        misfit = flow.evolve(guess) - observed
        misfit.square().sum().backward()  # This rank's part of the loss. All ranks make this call.
        optimizer.step()
        losses.append(mean_square(misfit))

    error = math.sqrt(mean_square(guess - truth) / mean_square(truth))
    ctx.close()
    if ctx.rank == 0:
        print(
            f"{given.size}^2 cells on {ctx.size} ranks: the loss fell from {losses[0]:.1e} to "
            f"{losses[-1]:.1e}, and the initial field's relative error is {error:.1e}"
        )
        plot(given.plot, losses)
    return 0 if error < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
