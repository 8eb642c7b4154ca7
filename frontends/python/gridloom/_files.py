"""A distributed array as one .npy file, which `numpy.load` reads too, and several as a checkpoint.
All calls are collective, and every rank must see the same files."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

import numpy

from . import _core
from ._arguments import choice, flag, instance, optional, size_in_bytes, wide
from ._arrays import LISTS, Form, plain
from ._attrs import attrs_in, format_attrs
from ._context import Context, agreeing
from ._frameworks import FrameworkName, choose_framework, framework_of
from ._layouts import Layout

FileOrder = Literal["C", "F"]
Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Fields = Mapping[str, tuple[Layout, Any]]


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


def _admit(context: Context, layout: Any, array: Any, is_written: bool) -> tuple[_core.Filed, int]:
    """Also gives the array's current stream."""
    own = framework_of(array)
    if not is_written:
        array = plain(context._core, array)
    form = Form(context, instance("layout", layout, Layout), _core.dtype_of(own.export(array)))
    form.check_origin("out" if is_written else "the array", array)
    if is_written:
        own.check_mutable("out", array)
    else:
        array = form.readable(array, own)
        own = framework_of(array)
    filed = _core.Filed(context._core, layout._core, own.export(array), is_written)
    return filed, own.stream(context._gpu) if context._gpu >= 0 else 0


def _admit_all(
    context: Context, fields: Fields, is_written: bool
) -> tuple[list[tuple[str, _core.Filed]], int]:
    """Also gives a stream that follows the current streams of all."""
    admitted, streams = [], []
    for name, pair in fields.items():
        instance("a field's name", name, str).encode()  # Refuses a lone surrogate.
        try:
            if not isinstance(pair, LISTS) or len(pair) != 2:
                raise ValueError("it must be a pair of a layout and an array")
            filed, stream = _admit(context, pair[0], pair[1], is_written)
        except (TypeError, ValueError) as why:
            raise ValueError(f'field "{name}": {why}') from why
        admitted.append((name, filed))
        streams.append(stream)
    for other in set(streams) - set(streams[:1]):
        context._core.order_streams(other, streams[0])
    return admitted, streams[0] if streams else 0


def inspect_file(context: Context, path: Path) -> FileInfo:
    """Reads a file's header, so that a layout can be made to fit it."""
    with agreeing(context, "inspect_file"):
        encoded = encode_path(path)
    extents, dtype, order = _core.inspect_file(context._core, encoded)
    return FileInfo(extents, numpy.dtype(_core.dtypes[dtype]), get_args(FileOrder)[order])


def save(
    context: Context,
    path: Path,
    layout: Layout | Fields,
    array: Any = None,
    *,
    attrs: Mapping[str, Any] | None = None,
    order: FileOrder | None = None,
    staging_bytes: int | str = _core.default_staging_bytes,
) -> None:
    """Writes the owned cells. The new file takes the place of an old one only once it is complete.

    With `{name: (layout, array), ...}` in place of those two, it replaces the checkpoint in the
    folder `path`, as a whole. That also holds `attrs`, which are the same on all ranks: numbers,
    strings and None, in lists and dictionaries.

    The default `order` is the one nearer to the layout's. `staging_bytes` is the most host memory
    that the call takes for data on each rank.
    """
    with agreeing(context, "save"):
        encoded = encode_path(path)
        number = -1 if order is None else choice(FileOrder, {"fortran": "F"})("order", order)
        options = _core.save_options(number, size_in_bytes("staging_bytes", staging_bytes))
        if isinstance(layout, Mapping):
            if array is not None:
                raise TypeError("a checkpoint's arrays are in its fields; pass attrs by keyword")
            fields, stream = _admit_all(context, layout, False)
            text = format_attrs({} if attrs is None else attrs)
        elif attrs is not None:
            raise TypeError("only a checkpoint holds attrs; pass {name: (layout, array)}")
        else:
            filed, stream = _admit(context, layout, array, False)
    if isinstance(layout, Mapping):
        _core.save_checkpoint(context._core, encoded, fields, text, options, stream)
    else:
        _core.save(context._core, encoded, filed, options, stream)


def load(
    context: Context,
    path: Path,
    layout: Layout | Fields,
    out: Any = None,
    *,
    index: int | None = None,
    convert: bool = False,
    framework: FrameworkName | None = None,
    staging_bytes: int | str = _core.default_staging_bytes,
) -> Any:
    """Fills the owned cells of `out`, which must have the file's dtype, and returns it. Without
    that it makes an ordinary array: NumPy's, or CuPy's on a GPU, unless `framework` is given.

    With `{name: (layout, array), ...}` in place of those two, it fills the arrays from the
    checkpoint in the folder `path`, and returns its `attrs`. If one does not fit, none is written.

    `index` takes one record, `numpy.load(path)[index]`. `convert` takes another dtype too, unless
    that would drop fractions or imaginary parts, or an integer does not fit.
    """
    with agreeing(context, "load") as shared:
        encoded = encode_path(path)
        options = _core.LoadOptions(
            size_in_bytes("staging_bytes", staging_bytes),
            optional(wide, "index", index),
            flag("convert", convert),
        )
        if isinstance(layout, Mapping):
            if out is not None:
                raise TypeError("a checkpoint's arrays are in its fields, so out must be None")
            shared.dtype = "those of a checkpoint"
            fields, stream = _admit_all(context, layout, True)
    if isinstance(layout, Mapping):
        for _, array in layout.values():
            framework_of(array).mark_written(array)
        return attrs_in(_core.load_checkpoint(context._core, encoded, fields, options, stream))

    dtype = inspect_file(context, path).dtype.name  # On all ranks, since only some may pass `out`.
    with agreeing(context, "load"):
        if out is None:
            form = Form(context, instance("layout", layout, Layout), dtype)
            out = form.new(choose_framework(framework, dtype, context._gpu))
        filed, stream = _admit(context, layout, out, True)
    framework_of(out).mark_written(out)
    _core.load(context._core, encoded, filed, options, stream)
    return out
