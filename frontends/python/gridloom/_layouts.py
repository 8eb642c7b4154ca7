"""Who owns which cells, how they lie in memory, and arrays that are laid out so."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, TypeVar

from . import _core
from ._arguments import axis_among, choice, each, instance, narrow, wide
from ._context import Context, agreeing
from ._errors import checking
from ._frameworks import Framework, FrameworkName, choose_framework, dtype_name, framework_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Array = TypeVar("Array")
OrderName = Literal["C", "F", "auto"]
RankOrder = Literal["row_major", "column_major"]


class Storage(TypedDict, total=False):
    """How a rank's box lies in its memory. A single width stands for all axes."""

    order: OrderName | Sequence[int]
    """The axes from the fastest to the slowest, or "C", the default, or "F" for short. "auto" is
    the library's choice, which for a spectrum is the order that its FFT writes fastest."""
    halo: int | Sequence[int]
    """Ghost cells on both sides of each axis."""
    padding: int | Sequence[int]
    """Unused elements at the high end of each axis. Each rank's own affair."""


def layout_options(axes: int, order: Any = "C", halo: Any = 0, padding: Any = 0) -> _core.Storage:
    if order is None or isinstance(order, str):
        order = [reversed(range(axes)), range(axes), None][choice(OrderName)("order", order)]
    return _core.Storage(
        each(axis_among(axes), "order", order),
        each(wide, "halo", halo, axes),
        each(wide, "padding", padding, axes),
    )


def grid_options(ranks: Any, rank_order: Any) -> _core.Grid:
    return _core.grid(each(narrow, "ranks", ranks), choice(RankOrder)("rank_order", rank_order))


class Box(NamedTuple):
    """The cells `g` with `lo[a] <= g[a] < hi[a]` on every axis."""

    lo: tuple[int, ...]
    hi: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(max(hi - lo, 0) for lo, hi in zip(self.lo, self.hi, strict=True))

    @property
    def slices(self) -> tuple[slice, ...]:
        """Picks these cells from the global array."""
        return tuple(slice(lo, lo + n) for lo, n in zip(self.lo, self.shape, strict=True))


class Layout:
    """Which box of a global array each rank owns, and how this rank's box lies in its memory.
    `Pencils` and `Slabs` make the regular ones. Every tuple is indexed by global axis."""

    def __init__(
        self,
        context: Context,
        extents: Sequence[int],
        box: tuple[Sequence[int], Sequence[int]],
        **storage: Unpack[Storage],
    ) -> None:
        """Collective. Each rank gives the `(lo, hi)` that it owns, which may be empty. Together the
        boxes must cover every cell of `extents` exactly once."""
        with agreeing(context, "Layout"):
            extents = each(wide, "extents", extents)
            lo, hi = (each(wide, "box", corner) for corner in box)
            options = layout_options(len(extents), **storage)
        self._adopt(_core.bricks(context._core, extents, lo, hi, options), context.rank)

    def _adopt(self, core: _core.Layout, rank: int) -> Layout:
        self._core = core
        self._rank = rank
        self._extents, self._order, self._halo, self._padding = core.storage()
        self._shape, self._strides, self._size = core.memory()
        self._is_dense = self._size > 0 and not any(self._halo + self._padding)
        return self

    @property
    def extents(self) -> tuple[int, ...]:
        """The shape of the global array."""
        return self._extents

    @property
    def box(self) -> Box:
        """The cells that this rank owns."""
        return self.box_of(self._rank)

    def box_of(self, rank: int) -> Box:
        with checking("Layout.box_of", self._rank):
            return Box(*self._core.box(narrow("rank", rank)))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of this rank's array: its cells and their ghosts."""
        return self._shape

    @property
    def strides(self) -> tuple[int, ...]:
        """The strides of this rank's array, counted in elements."""
        return self._strides

    @property
    def size(self) -> int:
        """All elements, ghosts and padding too; 0 on a rank that owns nothing."""
        return self._size

    @property
    def owned(self) -> tuple[slice, ...]:
        """Picks the owned cells from this rank's array, leaving out the ghosts."""
        return tuple(slice(h, h + n) for h, n in zip(self._halo, self.box.shape, strict=True))

    @property
    def order(self) -> tuple[int, ...]:
        """The axes in memory, fastest first."""
        return self._order

    @property
    def halo(self) -> tuple[int, ...]:
        return self._halo

    @property
    def padding(self) -> tuple[int, ...]:
        return self._padding

    def replace(self, **storage: Unpack[Storage]) -> Layout:
        """The same boxes, with these parts of their storage changed. Not collective."""
        kept = {"order": self._order, "halo": self._halo, "padding": self._padding}
        with checking("Layout.replace", self._rank):
            options = layout_options(len(self._extents), **{**kept, **storage})
        return wrap_layout(self._core.replace(options), self._rank)

    def view(self, buffer: Array) -> Array:
        """This rank's array, in the first `size` elements of a dense array of one axis. Two views
        of one buffer make a call in place."""
        flat: Any = buffer
        with checking("Layout.view", self._rank):
            framework = framework_of(flat)
            if not framework.is_dense(flat) or flat.ndim != 1 or len(flat) < self._size:
                raise ValueError(
                    f"the buffer has shape {tuple(flat.shape)}, but must be contiguous, with one "
                    f"axis of at least {self._size} elements"
                )
        viewed: Array = self._view(framework, flat)
        return viewed

    def _view(self, framework: Framework, flat: Any) -> Any:
        if self._size == 0:
            return flat[:0].reshape(self._shape)
        return framework.strided(flat, self._shape, self._strides)

    def _new(self, framework: Framework, dtype: str, gpu: int) -> Any:
        """An ordinary array to be written. Its ghosts are zero."""
        if self._is_dense:
            return framework.dense(self._shape, self._strides, dtype, gpu)
        return self._view(framework, framework.flat(self._size, dtype, gpu, any(self._halo)))

    def __repr__(self) -> str:
        return f"<gridloom.Layout: {self._core.describe()}>"


def wrap_layout(core: _core.Layout, rank: int) -> Layout:
    return Layout.__new__(Layout)._adopt(core, rank)


def core_layout(name: str, layout: Any) -> _core.Layout:
    return instance(name, layout, Layout)._core


class Pencils:
    """The layouts that keep one axis whole and split the others, in rising order, over a process
    grid. Remainders go to the first ranks."""

    def __init__(
        self,
        context: Context,
        extents: Sequence[int],
        *,
        ranks: Sequence[int] | None = None,
        rank_order: RankOrder = "row_major",
    ) -> None:
        """Collective. `ranks` is the process grid, with one entry fewer than the array has axes.
        Left out, it is chosen."""
        with agreeing(context, "Pencils"):
            self._extents = each(wide, "extents", extents)
            grid = grid_options(ranks, rank_order)
        self._core = _core.pencils(context._core, self._extents, grid)
        self._rank = context.rank

    @property
    def extents(self) -> tuple[int, ...]:
        return self._extents

    @property
    def ranks(self) -> tuple[int, ...]:
        return self._core.ranks()

    def along(self, axis: int, **storage: Unpack[Storage]) -> Layout:
        """The layout in which `axis` is whole. Not collective."""
        axes = len(self._extents)
        with checking("Pencils.along", self._rank):
            core = self._core.along(axis_among(axes)("axis", axis), layout_options(axes, **storage))
        return wrap_layout(core, self._rank)


class Slabs:
    """The layouts that split one axis over all ranks. Remainders go to the first ranks."""

    def __init__(self, context: Context, extents: Sequence[int]) -> None:
        """Collective."""
        with agreeing(context, "Slabs"):
            self._extents = each(wide, "extents", extents)
        self._core = _core.slabs(context._core, self._extents)
        self._rank = context.rank

    @property
    def extents(self) -> tuple[int, ...]:
        return self._extents

    def across(self, axis: int, **storage: Unpack[Storage]) -> Layout:
        """The layout in which only `axis` is split. Not collective."""
        axes = len(self._extents)
        with checking("Slabs.across", self._rank):
            split = axis_among(axes)("axis", axis)
            return wrap_layout(
                self._core.across(split, layout_options(axes, **storage)), self._rank
            )


def zeros(
    context: Context,
    layout: Layout | int,
    dtype: Any = "float64",
    *,
    framework: FrameworkName | None = None,
) -> Any:
    """Collective. An array in symmetric memory, which peers write straight into. The memory lives
    as long as any view of it.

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
    return layout._view(chosen, flat) if isinstance(layout, Layout) else flat
