"""The frameworks behind one face, and an oracle that knows nothing of the library's addressing."""

import importlib
import importlib.util
import math
import re

import numpy as np
import pytest
from mpi4py import MPI

import gridloom as gl

WORLD = MPI.COMM_WORLD
POISON = 99
CULPRIT = WORLD.size - 1
GUILTY = WORLD.rank == CULPRIT

needs_peers = pytest.mark.skipif(WORLD.size < 2, reason="it takes two ranks")


class NumPyKit:
    name = "numpy"

    def __init__(self, memory):
        self.memory = memory
        self.module = importlib.import_module(self.name)
        self.array_type = self.module.ndarray

    def dtype(self, name):
        if name == "bfloat16":
            return pytest.importorskip("ml_dtypes").bfloat16
        return np.dtype(name)

    def upload(self, values, dtype=None):
        return self.module.asarray(values.astype(self.dtype(dtype or values.dtype.name)))

    def download(self, array):
        return array.copy()

    def strides(self, array):
        return tuple(stride // array.itemsize for stride in array.strides)

    def make(self, ctx, layout, values, dtype="float64", symmetric=False):
        """An array of the layout that holds `values`, ghosts included."""
        if symmetric:
            array = gl.zeros(ctx, layout, self.dtype(dtype))
        else:
            array = layout.view(self.upload(np.full(layout.size, POISON), dtype))
        array[...] = self.upload(values, dtype)
        return array


class CuPyKit(NumPyKit):
    name = "cupy"

    def download(self, array):
        return array.get()


class TorchKit(NumPyKit):
    def __init__(self, memory):
        self.memory = memory
        self.name = "torch"
        self.module = importlib.import_module("torch")
        self.array_type = self.module.Tensor
        self.device = "cpu" if memory == "host" else "cuda"

    def dtype(self, name):
        return getattr(self.module, name)

    def upload(self, values, dtype=None):
        tensor = self.module.as_tensor(values.copy(), device=self.device)
        return tensor.to(self.dtype(dtype or values.dtype.name))

    def download(self, array):
        return (
            (array.float() if array.dtype == self.module.bfloat16 else array).cpu().numpy().copy()
        )

    def strides(self, array):
        return array.stride()


KITS = {"numpy": NumPyKit, "torch": TorchKit, "cupy": CuPyKit}


def numbered(extents, series=0):
    """A global array whose cells all differ."""
    cells = math.prod(extents)
    return (np.arange(cells, dtype=float) + 100 + series * cells).reshape(extents)


def local(layout, whole):
    """This rank's part of a global array, with poison in its ghosts."""
    part = np.full(layout.shape, POISON, whole.dtype)
    part[layout.owned] = whole[layout.box.slices]
    return part


def poisoned(layout):
    return np.full(layout.shape, POISON, float)


def with_ghosts(layout, whole, periodic):
    """This rank's part after a halo exchange."""
    if layout.size == 0:
        return poisoned(layout)
    for axis, (width, wraps) in enumerate(zip(layout.halo, periodic, strict=True)):
        widths = [(width, width) if a == axis else (0, 0) for a in range(whole.ndim)]
        whole = np.pad(
            whole, widths, **({"mode": "wrap"} if wraps else {"constant_values": POISON})
        )
    corner = zip(layout.box.lo, layout.shape, strict=True)
    return whole[tuple(slice(lo, lo + n) for lo, n in corner)]


def rows_and_columns(ctx, extents):
    slabs = gl.Slabs(ctx, extents)
    return slabs.across(0), slabs.across(1)


def assert_refused(ctx, call, complaint):
    """CULPRIT's error must match `complaint`, and the other ranks must hear of it."""

    def complete():
        call()
        ctx.synchronize()

    with pytest.raises(gl.Error, match=f"rank {CULPRIT}") as raised:
        complete()
    assert raised.value.kind == ("invalid_argument" if GUILTY else "peer_failed")
    if GUILTY:
        assert isinstance(raised.value, ValueError)
        assert re.search(complaint, str(raised.value)), raised.value


def assert_holds(kit, array, expected):
    assert isinstance(array, kit.array_type)
    np.testing.assert_array_equal(kit.download(array).astype(expected.dtype), expected, strict=True)
