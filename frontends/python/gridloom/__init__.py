"""Transposes, halo exchanges and FFTs of arrays that are distributed over MPI ranks.

Constructors are collective: all ranks call them in the same order, and they fail on all ranks or on
none. Objects may be collected in any order. Arrays are those of NumPy, PyTorch or CuPy.
"""

from . import _mpi  # noqa: F401
from ._arrays import zeros
from ._bootstrap import Bootstrap
from ._context import Context, Settings, Workspace
from ._core import version as __version__
from ._errors import ArgumentError, Error
from ._files import FileInfo, inspect_file, load, save
from ._fourier import Fft, FftInfo, FftOptions
from ._gather import gather, scatter
from ._layouts import Box, Layout, Pencils, Slabs, Storage
from ._migration import Migration, migrate
from ._multipliers import Multiplier
from ._plans import Halo, HaloOptions, HaloSum, PlanInfo, PlanOptions, Transpose
from ._reductions import Reduce, reduce
from ._tuning import Candidate, FftWork, HaloWork, TransposeWork, Tuning, tune
from ._xdmf import save_xdmf

__all__ = [
    "ArgumentError",
    "Bootstrap",
    "Box",
    "Candidate",
    "Context",
    "Error",
    "Fft",
    "FftInfo",
    "FftOptions",
    "FftWork",
    "FileInfo",
    "Halo",
    "HaloOptions",
    "HaloSum",
    "HaloWork",
    "Layout",
    "Migration",
    "Multiplier",
    "Pencils",
    "PlanInfo",
    "PlanOptions",
    "Reduce",
    "Settings",
    "Slabs",
    "Storage",
    "Transpose",
    "TransposeWork",
    "Tuning",
    "Workspace",
    "__version__",
    "gather",
    "inspect_file",
    "load",
    "migrate",
    "reduce",
    "save",
    "save_xdmf",
    "scatter",
    "tune",
    "zeros",
]
