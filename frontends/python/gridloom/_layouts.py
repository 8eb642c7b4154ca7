"""Who owns which cells, how they lie in memory."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, TypeVar

import numpy

from . import _core
from ._arguments import axis_among, choice, each, instance, narrow, shape, wide
from ._context import Context, Handle, agreeing
from ._dense import Dense, integers
from ._errors import Error, checking
from ._frameworks import OTHER, Framework, framework_of, gpu_of
from ._options import converts, lists_options

if TYPE_CHECKING:
    from mpi4py import MPI
    from typing_extensions import Unpack

Array = TypeVar("Array")
OrderName = Literal["C", "F", "auto"]
RankOrder = Literal["row_major", "column_major"]


class Storage(TypedDict, total=False):
    """How a rank's box lies in its memory. A single width stands for all axes.

    order
        The axes from the fastest to the slowest, or "C", the default, or "F" for short. "auto" is
        the library's choice, which for a spectrum is the order that its FFT writes fastest.
    halo
        Ghost cells on both sides of each axis. The default is none.
    padding
        Unused elements at the high end of each axis. Each rank's own affair.
    """

    order: OrderName | Sequence[int]
    halo: int | Sequence[int]
    padding: int | Sequence[int]


_order_name = choice(OrderName, {"fortran": "F", "rowmajor": "C", "columnmajor": "F"})
_rank_order = choice(RankOrder, {"c": "row_major", "f": "column_major"})


@converts(Storage)
def layout_options(
    axes: int, *, order: Any = "C", halo: Any = None, padding: Any = None
) -> _core.Storage:
    if isinstance(order, str):
        order = [reversed(range(axes)), range(axes), None][_order_name("order", order)]
    return _core.Storage(
        each(axis_among(axes), "order", order),
        each(wide, "halo", halo, axes),
        each(wide, "padding", padding, axes),
    )


def _even_factors(number: int, count: int) -> list[int]:
    """Falling. Each prime, from the largest on, goes to the factor that is then the least."""
    primes = []
    for prime in range(2, number + 1):
        while number % prime == 0:
            primes.append(prime)
            number //= prime
    factors = [1] * count
    for prime in reversed(primes):
        factors[factors.index(min(factors))] *= prime
    return sorted(factors, reverse=True)


def process_grid(name: str, ranks: Any, size: int) -> tuple[int, ...]:
    """Entries of -1 or 0 share what the others leave of `size` ranks, as evenly as they can."""
    grid = tuple(narrow(name, count) for count in shape(name, ranks))
    if min(grid, default=1) not in (-1, 0):
        return grid
    fixed = math.prod(count for count in grid if count > 0)
    if size % fixed != 0:
        raise ValueError(f"{name} = {grid} cannot be completed: {fixed} does not divide {size}")
    shares = iter(_even_factors(size // fixed, sum(count <= 0 for count in grid)))
    return tuple(count if count > 0 else next(shares) for count in grid)


def grid_options(ranks: Any, rank_order: Any, size: int) -> _core.Grid:
    order = _rank_order("rank_order", rank_order or "row_major")
    return _core.grid(process_grid("ranks", ranks, size), order)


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


class Ranks(NamedTuple):
    """Those that a layout was made for. It does not keep their context alive."""

    mine: int
    size: int
    context: weakref.ref[Context]

    @staticmethod
    def of(context: Context) -> Ranks:
        return Ranks(context.rank, context.size, weakref.ref(context))


def _indices(key: Any, axes: int) -> list[tuple[int, ...]]:
    """A NumPy index, as `(index,)` or `(lo, hi, step)` for each axis."""
    parts = list(key) if isinstance(key, tuple) else [key]
    ellipses = [at for at, part in enumerate(parts) if part is Ellipsis]
    if len(parts) - len(ellipses) > axes or len(ellipses) > 1:
        raise ValueError(f"index = {key!r} has too many entries for {axes} axes")
    for at in ellipses:
        parts[at : at + 1] = [slice(None)] * (axes - len(parts) + 1)

    def numbers(part: Any) -> tuple[int, ...]:
        if isinstance(part, slice):
            given = zip((part.start, part.stop, part.step), (0, (1 << 63) - 1, 1), strict=True)
            return tuple(wide("index", usual if n is None else n) for n, usual in given)
        if isinstance(part, bool) or not hasattr(part, "__index__"):
            raise TypeError(f"index = {key!r} must be made of integers and slices")
        return (wide("index", part),)

    return [numbers(part) for part in parts]


class Layout(Handle):
    """Which box of a global array each rank owns, and how this rank's box lies in its memory.
    `Pencils` and `Slabs` make the regular ones. Every tuple is indexed by global axis.
    Layouts are equal if they have the same boxes, order, halo and padding."""

    @lists_options(Storage, layout_options)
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
            extents = shape("extents", extents)
            lo, hi = (each(wide, "box", corner) for corner in box)
            options = layout_options(len(extents), **storage)
        core = _core.bricks(context._core, extents, lo, hi, options)
        self._adopt(core, Ranks.of(context))

    def _adopt(self, core: _core.Layout, ranks: Ranks) -> Layout:
        self._core = core
        self._rank = ranks.mine
        self._ranks = ranks
        self._extents, self._order, self._halo, self._padding = core.storage()
        self._shape, self._strides, self._size = core.memory()
        self._root_axes, self._root_ndim = core.root()
        # Which cell of the global array each index of this rank's array stands for.
        self._cells = self._extents, self.box, self._halo
        # Kept, since torch.compile cannot trace the extension.
        self._owned = tuple(slice(h, h + n) for h, n in zip(self._halo, self.box.shape))
        return self

    @property
    def extents(self) -> tuple[int, ...]:
        """The shape of the global array."""
        return self._extents

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._extents)

    @property
    def box(self) -> Box:
        """The cells that this rank owns."""
        return self.box_of(self._rank)

    def box_of(self, rank: int) -> Box:
        with checking("Layout.box_of", self._rank):
            return Box(*self._core.box(narrow("rank", rank)))

    def owner_of(self, cells: Any) -> Any:
        """The rank that owns each of `cells`, which are integers of shape `(n, ndim)`. The result
        is int32, with their framework and memory. Not collective."""
        with checking("Layout.owner_of", self._rank):
            given = integers("cells", cells)
            if given.shape == (0,):
                given = given.reshape(0, self.ndim)
            if given.shape[-1:] != (self.ndim,):
                raise ValueError(f"cells has shape {given.shape}, but must have (n, {self.ndim})")
        ranks = numpy.empty(given.shape[:-1], numpy.int32)
        given = numpy.require(given, numpy.int64, ["C", "A"])
        _core.owners_of(self._core, Dense(given).memory(), Dense(ranks).memory())
        own = framework_of(cells)
        return ranks if own is OTHER else own.upload(ranks, gpu_of(cells))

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
        return self._owned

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

    @lists_options(Storage)
    def replace(self, **storage: Unpack[Storage]) -> Layout:
        """The same boxes, with these parts of their storage changed. Not collective."""
        kept = {"order": self._order, "halo": self._halo, "padding": self._padding}
        with checking("Layout.replace", self._rank):
            changed = {name: value for name, value in storage.items() if value is not None}
            options = layout_options(self.ndim, **{**kept, **changed})
        return wrap_layout(self._core.replace(options), self._ranks)

    @lists_options(Storage)
    def resized(self, extents: Sequence[int], **storage: Unpack[Storage]) -> Layout:
        """Other extents with the same cuts, such as those of the faces between these cells. On each
        axis, the box that holds the last cell takes the difference. It keeps the parts of the
        storage that are left out. Not collective."""
        with checking("Layout.resized", self._rank):
            core = self._core.resized(shape("extents", extents))
        return wrap_layout(core, self._ranks).replace(**storage)

    @lists_options(Storage)
    def section(self, index: Any, **storage: Unpack[Storage]) -> Layout:
        """A part such as `np.s_[:, :, -1]`, as an array of its own on the ranks that own it here.
        An integer drops its axis. It keeps the parts of the storage that are left out. Not
        collective."""
        with checking("Layout.section", self._rank):
            core = self._core.section(_indices(index, self.ndim))
        return wrap_layout(core, self._ranks).replace(**storage)

    def split(self, width: int | Sequence[int] | None = None) -> tuple[Box, list[Box]]:
        """This rank's box in disjoint parts: one, which may be empty, where a stencil of that
        width reads no ghost, and a list for the rest. The default width is the halo."""
        with checking("Layout.split", self._rank):
            inner, *rim = self._core.split(each(wide, "width", width, self.ndim))
        return Box(*inner), [Box(*part) for part in rim]

    def local(
        self, box: tuple[Sequence[int], Sequence[int]], shift: Sequence[int] | None = None
    ) -> tuple[slice, ...]:
        """Picks the cells of a global `(lo, hi)`, moved by `shift`, from this rank's array. They
        may be ghosts."""
        with suppress(TypeError):  # Stencils call this often, and mostly with tuples of integers.
            given: Any = (*box, () if shift is None else shift)
            return tuple(map(slice, *self._core.local(*given)))
        with checking("Layout.local", self._rank):
            lo, hi = (each(wide, "box", corner) for corner in box)
            return tuple(map(slice, *self._core.local(lo, hi, each(wide, "shift", shift))))

    def comm(self, axes: int | Sequence[int]) -> MPI.Intracomm:
        """Collective, for pencils and slabs. A new communicator, for the caller to free, of the
        ranks whose places in the process grid differ only along `axes`."""
        context = self._ranks.context()
        if context is None:
            raise Error(f"Layout.comm on rank {self._rank}: its context is gone", "invalid_state")
        with agreeing(context, "Layout.comm"):
            along = each(axis_among(self.ndim), "axes", axes)
        handle = self._core.comm(context._core, along)
        from mpi4py import MPI

        return MPI.Intracomm(MPI.Comm.f2py(handle))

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

    @cached_property
    def _boxes(self) -> tuple[Box, ...]:
        return tuple(self.box_of(rank) for rank in range(self._ranks.size))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Layout):
            return NotImplemented
        is_stored_alike = (self._order, self._padding) == (other._order, other._padding)
        return is_stored_alike and self._cells == other._cells and self._boxes == other._boxes

    def __hash__(self) -> int:
        return hash((self._cells, self._order, self._padding))

    def __repr__(self) -> str:
        return f"<gridloom.Layout: {self._core.describe()}>"


def wrap_layout(core: _core.Layout, ranks: Ranks) -> Layout:
    return Layout.__new__(Layout)._adopt(core, ranks)


def core_layout(name: str, layout: Any) -> _core.Layout:
    return instance(name, layout, Layout)._core


class Pencils(Handle):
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
        Left out, it is chosen, and so is an entry of -1."""
        with agreeing(context, "Pencils"):
            self._extents = shape("extents", extents)
            grid = grid_options(ranks, rank_order, context.size)
        self._core = _core.pencils(context._core, self._extents, grid)
        self._job = Ranks.of(context)

    @property
    def extents(self) -> tuple[int, ...]:
        return self._extents

    @property
    def ranks(self) -> tuple[int, ...]:
        return self._core.ranks()

    @lists_options(Storage, layout_options)
    def along(self, axis: int, **storage: Unpack[Storage]) -> Layout:
        """The layout in which `axis` is whole. Not collective."""
        axes = len(self._extents)
        with checking("Pencils.along", self._job.mine):
            core = self._core.along(axis_among(axes)("axis", axis), layout_options(axes, **storage))
        return wrap_layout(core, self._job)


class Slabs(Handle):
    """The layouts that split one axis over all ranks. Remainders go to the first ranks."""

    def __init__(self, context: Context, extents: Sequence[int]) -> None:
        """Collective."""
        with agreeing(context, "Slabs"):
            self._extents = shape("extents", extents)
        self._core = _core.slabs(context._core, self._extents)
        self._job = Ranks.of(context)

    @property
    def extents(self) -> tuple[int, ...]:
        return self._extents

    @lists_options(Storage, layout_options)
    def across(self, axis: int, **storage: Unpack[Storage]) -> Layout:
        """The layout in which only `axis` is split. Not collective."""
        axes = len(self._extents)
        with checking("Slabs.across", self._job.mine):
            split = axis_among(axes)("axis", axis)
            core = self._core.across(split, layout_options(axes, **storage))
        return wrap_layout(core, self._job)
