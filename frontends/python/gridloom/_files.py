"""A distributed array as one .npy file, which `numpy.load` reads too. All calls are collective, and
every rank must see the same file."""

import os
from typing import Any, Literal, NamedTuple, get_args

import numpy

from . import _core
from ._arguments import choice, instance, size_in_bytes
from ._arrays import Form, plain
from ._context import Context, agreeing
from ._frameworks import FrameworkName, choose_framework, framework_of
from ._layouts import Layout

FileOrder = Literal["C", "F"]
Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class FileInfo(NamedTuple):
    """What a file's header says."""

    extents: tuple[int, ...]
    dtype: numpy.dtype[Any]
    order: FileOrder


def encode_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"path = {path!r} has a null character")
    return encoded


def _admit(context: Context, form: Form, array: Any, is_written: bool) -> tuple[_core.Filed, int]:
    """Also gives the array's current stream."""
    framework = framework_of(array)
    filed = _core.Filed(context._core, form.layout._core, framework.export(array), is_written)
    return filed, framework.stream(context._gpu) if context._gpu >= 0 else 0


def inspect_file(context: Context, path: Path) -> FileInfo:
    """Reads a file's header, so that a layout can be made to fit it."""
    with agreeing(context, "inspect_file"):
        encoded = encode_path(path)
    extents, dtype, order = _core.inspect_file(context._core, encoded)
    return FileInfo(extents, numpy.dtype(_core.dtypes[dtype]), get_args(FileOrder)[order])


def save(
    context: Context,
    path: Path,
    layout: Layout,
    array: Any,
    *,
    order: FileOrder | None = None,
    staging_bytes: int | str = _core.default_staging_bytes,
) -> None:
    """Writes the owned cells. The new file takes the place of an old one only once it is complete.

    The default `order` is the one nearer to the layout's. `staging_bytes` is the most host memory
    that the call takes for data on each rank.
    """
    with agreeing(context, "save"):
        encoded = encode_path(path)
        own = framework_of(array)
        array = plain(context._core, array)
        form = Form(context, instance("layout", layout, Layout), _core.dtype_of(own.export(array)))
        form.check_origin("the array", array)
        filed, stream = _admit(context, form, form.readable(array, own), False)
        number = -1 if order is None else choice(FileOrder, {"fortran": "F"})("order", order)
        staging_bytes = size_in_bytes("staging_bytes", staging_bytes)
    _core.save(context._core, encoded, filed, number, staging_bytes, stream)


def load(
    context: Context,
    path: Path,
    layout: Layout,
    out: Any = None,
    *,
    framework: FrameworkName | None = None,
    staging_bytes: int | str = _core.default_staging_bytes,
) -> Any:
    """Fills the owned cells of `out`, which must have the file's dtype, and returns it. Without
    that it makes an ordinary array: NumPy's, or CuPy's on a GPU, unless `framework` is given."""
    dtype = inspect_file(context, path).dtype.name  # On all ranks, since only some may pass `out`.
    with agreeing(context, "load"):
        form = Form(context, instance("layout", layout, Layout), dtype)
        if out is None:
            out = form.new(choose_framework(framework, dtype, context._gpu))
        form.check_origin("out", out)
        framework_of(out).check_mutable("out", out)
        filed, stream = _admit(context, form, out, True)
        staging_bytes = size_in_bytes("staging_bytes", staging_bytes)
    framework_of(out).mark_written(out)
    _core.load(context._core, encode_path(path), filed, staging_bytes, stream)
    return out
