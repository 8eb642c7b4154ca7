"""Fails unless the installed package transposes and transforms correctly, and has its types."""

import sys
from pathlib import Path

import numpy as np

import gridloom as gl

package = Path(gl.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not the installed package"
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()

whole = np.arange(23 * 18 * 11, dtype=float).reshape(23, 18, 11)
ctx = gl.Context()
pencils = gl.Pencils(ctx, whole.shape)
x, z = pencils.along(0), pencils.along(2)
result = gl.Transpose(ctx, x, z).run(whole[x.box.slices].copy())
np.testing.assert_array_equal(result, whole[z.box.slices])

fft = gl.Fft(ctx, z)
np.testing.assert_allclose(
    fft.forward(result), np.fft.rfftn(whole)[fft.spectrum.box.slices], 0, 1e-6
)

for line in Path("/proc/self/maps").read_text().splitlines():
    assert "libgridloom" not in line or str(package) in line, f"it is not self-contained: {line}"
