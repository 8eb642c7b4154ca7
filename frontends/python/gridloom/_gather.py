"""Brings a distributed array, or a part of it, together on one rank or all, and spreads one out.
Both calls are collective, and return when their work is done."""

import math
import operator
from typing import Any

import numpy

from . import _core
from ._arguments import instance, narrow, optional, size_in_bytes
from ._arrays import Form, plain
from ._context import Context, agreeing
from ._dense import Dense
from ._dtypes import dtype_name
from ._frameworks import OTHER, FrameworkName, choose_framework, framework_of
from ._layouts import Layout


def _select(index: Any, extents: tuple[int, ...]) -> tuple[list[range], tuple[int, ...]]:
    """The cells that a basic index of NumPy picks on each axis, and the shape of its result."""
    entries = list(index) if isinstance(index, tuple) else [index]
    for entry in entries:
        is_integer = hasattr(entry, "__index__") and getattr(entry, "ndim", 0) == 0
        is_basic = is_integer or entry is None or entry is ... or isinstance(entry, slice)
        if not is_basic or isinstance(entry, bool | numpy.bool_):
            raise TypeError(f"index = {index!r} must consist of integers and slices")
    try:
        shape = numpy.broadcast_to(False, extents)[index].shape
    except IndexError as why:
        raise ValueError(f"index = {index!r} does not fit extents = {extents}: {why}") from None
    entries = [entry for entry in entries if entry is not None]
    gap = next((at for at, entry in enumerate(entries) if entry is ...), len(entries))
    before, after = entries[:gap], entries[gap + 1 :]
    entries = before + [slice(None)] * (len(extents) - len(before) - len(after)) + after
    picked = [
        range(n)[entry] if isinstance(entry, slice) else range(n)[operator.index(entry) :][:1]
        for entry, n in zip(entries, extents, strict=True)
    ]
    return picked, shape


def _options(
    root: int | None, picked: list[range], is_fortran: bool, staging_bytes: int | str
) -> _core.GatherOptions:
    rising = [(cells if cells.step > 0 else cells[::-1]) or range(0) for cells in picked]
    axes = tuple(range(len(picked)))
    return _core.GatherOptions(
        root,
        tuple(cells.start for cells in rising),
        tuple(cells[-1] + 1 if cells else 0 for cells in rising),
        tuple(cells.step if len(cells) > 1 else 1 for cells in rising),
        axes if is_fortran else axes[::-1],
        size_in_bytes("staging_bytes", staging_bytes),
    )


def gather(
    context: Context,
    layout: Layout,
    array: Any,
    index: Any = ...,
    *,
    root: int | None = 0,
    framework: FrameworkName | None = None,
    staging_bytes: int | str = _core.default_gather_staging_bytes,
) -> Any:
    """The global array's `[index]`, made of the owned cells of all ranks' `array`. Only those
    cells move. It is None off the `root`, and `root=None` gives it to all.

    The result has the framework and the memory of `array`. With `framework="numpy"` it is in host
    memory, whatever the context's. `staging_bytes` is the most host memory that the call takes
    beside that on each rank.
    """
    with agreeing(context, "gather") as shared:
        own, gpu = framework_of(array), context._gpu
        array = plain(context._core, array)
        dtype = shared.dtype = _core.dtype_of(own.export(array))
        form = Form(context, instance("layout", layout, Layout), dtype)
        form.check_origin("the array", array)
        array = form.readable(array, own)
        own = framework_of(array)
        field = _core.field_memory(context._core, layout._core, own.export(array), False)
        stream = own.stream(gpu) if gpu >= 0 else 0
        picked, shape = _select(index, layout.extents)
        root = optional(narrow, "root", root)
        options = _options(root, picked, False, staging_bytes)

        gpu = -1 if framework == "numpy" else gpu
        if framework is not None or own is OTHER:
            own = choose_framework(framework, dtype, gpu)
        whole = memory = None
        if root in (None, context.rank):
            whole = Dense(own.flat(math.prod(shape), dtype, gpu, False))
            memory = _hand_over(context, whole, stream)
    _core.gather(context._core, layout._core, field, memory, options, stream)
    if whole is None:
        return None
    result = whole.array.reshape(tuple(len(cells) for cells in picked))
    if falling := tuple(axis for axis, cells in enumerate(picked) if cells.step < 0):
        result = own.flip(result, falling)
    return result.reshape(shape)


def _hand_over(context: Context, whole: Dense, stream: int) -> _core.Memory:
    """Its memory, for use in `stream`."""
    if whole.gpu >= 0 and whole.stream != stream:
        context._core.order_streams(whole.stream, stream)
    return whole.memory()


def scatter(
    context: Context,
    layout: Layout,
    whole: Any,
    root: int = 0,
    *,
    out: Any = None,
    framework: FrameworkName | None = None,
    staging_bytes: int | str = _core.default_gather_staging_bytes,
) -> Any:
    """Fills the owned cells of `out` from the global array `whole`, and returns it. Only the root's
    `whole` counts, and it may lie in host memory or on the context's GPU.

    Without `out` it makes an ordinary array with zero ghosts: PyTorch's if `whole` is, and
    otherwise NumPy's, or CuPy's on a GPU, unless `framework` is given.
    """
    gpu, source, is_fortran, kind = context._gpu, None, False, ""
    with agreeing(context, "scatter"):
        extents = instance("layout", layout, Layout).extents
        root = narrow("root", root)
        if root == context.rank:
            whole = plain(context._core, whole)
            is_fortran = isinstance(whole, numpy.ndarray) and whole.flags.f_contiguous
            source = Dense.of(context, "whole", whole.T if is_fortran else whole)
            if tuple(whole.shape) != extents:
                raise ValueError(
                    f"whole has shape {tuple(whole.shape)}, but the layout has extents {extents}"
                )
            package = type(source.array.dtype).__module__.partition(".")[0]
            kind = f"{dtype_name(source.array.dtype)} {package}"
    dtype, package = _core.announce_scatter(context._core, kind, root).split()

    with agreeing(context, "scatter"):
        form = Form(context, layout, dtype)
        if out is None:
            default: FrameworkName | None = "torch" if package == "torch" else None
            out = form.new(choose_framework(framework or default, dtype, gpu))
        own = framework_of(out)
        form.check_origin("out", out)
        own.check_mutable("out", out)
        capsule = own.export(out)
        if (its := _core.dtype_of(capsule)) != dtype:
            raise ValueError(f"out has dtype {its}, but whole has dtype {dtype}")
        target = (
            out if own is OTHER else form.readable(out, own)
        )  # A copy, if it has other strides.
        field = _core.field_memory(context._core, layout._core, own.export(target), True)
        stream = own.stream(gpu) if gpu >= 0 else 0
        memory = _hand_over(context, source, stream) if source else None
        options = _options(root, [range(n) for n in extents], is_fortran, staging_bytes)
    own.mark_written(out)
    _core.scatter(context._core, layout._core, field, memory, options, stream)
    if target is not out:
        out[layout.owned] = target[layout.owned]
    return out
