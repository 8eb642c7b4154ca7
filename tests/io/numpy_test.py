"""Checks loading against files that NumPy wrote, and has NumPy read what was saved.

Usage: numpy_test.py COMMAND..., where the command launches io_copier.
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TYPES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()
SHAPES = [(7, 11, 13), (37,), (1, 9), (2, 3, 5, 4), (3, 1, 2, 5, 2)]
VERSIONS = [(1, 0), (2, 0), (3, 0)]


def draw(random, code, shape):
    if code == "b1":
        return random.integers(0, 2, shape).astype(bool)
    size = int(np.prod(shape)) * np.dtype(code).itemsize
    return np.frombuffer(random.bytes(size), code).reshape(shape)


def same_bits(a, b):
    return a.dtype == b.dtype and a.shape == b.shape and a.tobytes() == b.tobytes()


def check_loaded(path, array):
    cells = 0
    for dump in path.parent.glob(path.name + ".rank*"):
        bounds, data = dump.read_bytes().split(b"\n", 1)
        numbers = [int(word) for word in bounds.split()]
        owned = array[tuple(map(slice, numbers[::2], numbers[1::2]))]
        assert data == owned.tobytes(order="F"), dump
        cells += owned.size
    assert cells == array.size, path


def check_saved(path, array):
    for order, flag in [("c", "C_CONTIGUOUS"), ("fortran", "F_CONTIGUOUS")]:
        for mmap_mode in [None, "r"]:
            saved = np.load(f"{path}.{order}", mmap_mode=mmap_mode)
            assert same_bits(saved, array) and saved.flags[flag], (path, order)


def main(folder):
    random = np.random.default_rng(1)
    arrays = {}
    cases = itertools.product(TYPES, "<>", "CF", VERSIONS)
    for (code, endian, order, version), shape in zip(cases, itertools.cycle(SHAPES)):
        path = folder / f"{len(arrays)}-{code}-{order}.npy"
        arrays[path] = draw(random, code, shape)
        stored = arrays[path].astype(endian + code, order=order)
        with path.open("wb") as file:
            np.lib.format.write_array(file, stored, version)

    subprocess.run([*sys.argv[1:], *arrays], check=True)
    for path, array in arrays.items():
        check_loaded(path, array)
        check_saved(path, array)
    print(f"{len(arrays)} files agree with NumPy {np.__version__}")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
