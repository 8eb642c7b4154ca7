"""Arrays that hold a layout: making them, and making do with those that callers pass."""

import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy

from . import _core
from ._arguments import wide
from ._context import Context, agreeing
from ._dtypes import dtype_name
from ._frameworks import OTHER, Framework, FrameworkName, choose_framework, framework_of, named
from ._layouts import Layout

LISTS = (list, tuple)

# The layout of each living array that `zeros` has returned, by the array's id.
_made_for: dict[int, Layout] = {}


def _prepare_to_copy(context: _core.Context, framework: Framework) -> None:
    """The library has a call wait for started ones that write its input, but it sees no copy."""
    gpu = context.gpu()
    context.await_started(framework.stream(gpu) if gpu >= 0 else 0)


def plain(context: _core.Context, array: Any) -> Any:
    """An input, or a copy of it if its memory does not simply hold its values."""
    own = framework_of(array)
    if own.is_plain(array):
        return array
    _prepare_to_copy(context, own)
    return own.resolve(array)


class Form:
    """What an array must be like to hold a layout, on a context's kind of memory."""

    def __init__(self, context: Context, layout: Layout, dtype: str) -> None:
        self.layout = layout
        self.dtype = dtype
        self.ndim = layout.ndim
        self._context = context._core
        self._gpu = context._gpu
        self._is_dense = layout.size > 0 and not any(layout.halo + layout.padding)
        self._core = _core.Form(layout._core, dtype, self._gpu)

    def new(self, framework: Framework) -> Any:
        """An ordinary array to be written. Its ghosts are zero."""
        layout = self.layout
        if self._is_dense:
            return framework.dense(layout._shape, layout._strides, self.dtype, self._gpu)
        flat = framework.flat(layout._size, self.dtype, self._gpu, any(layout._halo))
        return layout._view(framework, flat)

    def new_batch(self, framework: Framework, batch: tuple[int, ...]) -> Any:
        """The same with the leading axes `batch`, along which whole fields follow each other."""
        layout = self.layout
        flat = framework.flat(
            math.prod(batch) * layout.size, self.dtype, self._gpu, any(layout.halo)
        )
        if layout.size == 0:
            return flat.reshape(batch + layout.shape)
        leading = (math.prod(batch[axis + 1 :]) * layout.size for axis in range(len(batch)))
        return framework.strided(flat, batch + layout.shape, (*leading, *layout.strides))

    def batch_of(self, array: Any) -> tuple[int, ...]:
        """The axes that an array has before those of the layout."""
        shape = tuple(getattr(array, "shape", ()))
        return shape[: -self.ndim] if shape[-self.ndim :] == self.layout.shape else ()

    def count(self, arrays: Any) -> int:
        """The number of fields in a list, a batch or a single array."""
        return len(arrays) if isinstance(arrays, LISTS) else math.prod(self.batch_of(arrays))

    def split(self, arrays: Any, is_written: bool) -> Sequence[Any]:
        """Those fields. Indexing another producer's array may copy, so its batch is only read."""
        if isinstance(arrays, LISTS):
            return arrays
        batch = self.batch_of(arrays)
        if not batch or (is_written and framework_of(arrays) is OTHER):
            return (arrays,)
        return [arrays[index] for index in numpy.ndindex(batch)]

    def check_origin(self, name: str, array: Any) -> None:
        """Refuses an array that `zeros` made for other cells, even if its shape is right."""
        made_for = _made_for.get(id(array))
        if made_for is not None and made_for._cells != self.layout._cells:
            raise ValueError(
                f"{name} has shape {made_for.shape} and was made for {made_for}, but its layout "
                f"has shape {self.layout.shape} and is {self.layout}"
            )

    def readable(self, array: Any, helper: Framework, is_overwritten: bool = False) -> Any:
        """An input, or a copy of it if only the way that it lies in memory is wrong. On a GPU,
        `helper` copies for other producers."""
        own = framework_of(array)
        array = plain(self._context, array)
        capsule = own.export(array)
        if not self._core.matches(capsule):
            return array  # The call says why.
        is_protected = is_overwritten and own.is_immutable(array)
        if self._core.is_usable(capsule, is_overwritten) and not is_protected:
            return array
        if own is OTHER:
            own = helper if self._gpu >= 0 else named("numpy")
            array = own.borrow(array)
        _prepare_to_copy(self._context, own)
        copy = self.new(own)
        copy[...] = array
        return copy

    def converted(self, array: Any, helper: Framework) -> Any:
        """As `readable`, but it also copies an array of another dtype, or one that broadcasts."""
        own = framework_of(array)
        shape, wanted = tuple(getattr(array, "shape", ())), self.layout.shape
        broadcasts = len(shape) <= self.ndim and all(
            n in (1, extent) for n, extent in zip(shape[::-1], wanted[::-1], strict=False)
        )
        if (
            own is OTHER
            or not broadcasts
            or (shape, dtype_name(array.dtype)) == (wanted, self.dtype)
        ):
            return self.readable(array, helper)
        _prepare_to_copy(self._context, own)
        copy = self.new(own)
        copy[...] = array
        return copy


def zeros(
    context: Context,
    layout: Layout | int,
    dtype: Any = "float64",
    *,
    framework: FrameworkName | None = None,
) -> Any:
    """Collective. An array in symmetric memory, which peers write straight into. The memory lives
    as long as any view of it. It is shared memory, so a forked child sees its parent's later
    writes, and writes its parent's array: give a child a copy.

    A count in place of `layout` gives a buffer for `Layout.view`, and may differ between ranks. The
    array is PyTorch's if `dtype` is, and otherwise NumPy's, or CuPy's on a GPU.
    """
    with agreeing(context, "zeros") as shared:
        name = shared.dtype = dtype_name(dtype)
        chosen = choose_framework(framework, dtype, context._gpu)
        count = layout.size if isinstance(layout, Layout) else wide("layout", layout)
        flat = chosen.flat(0, name, context._gpu, False)  # It also shows that the dtype is there.
    block = _core.allocate(context._core, count, name)
    if count > 0:
        flat = chosen.adopt(block, name, context._gpu)
    if not isinstance(layout, Layout):
        return flat
    array = layout._view(chosen, flat)
    _made_for[id(array)] = layout
    weakref.finalize(array, _made_for.pop, id(array)).atexit = False
    return array
