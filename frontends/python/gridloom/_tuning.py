"""Chooses a process grid and settings by timing the program's own work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from . import _core
from ._arguments import axis_among, choice, flag, instance, narrow, real, shape
from ._context import (
    Settings,
    Sync,
    Transport,
    agreeing_on,
    communicator,
    context_options,
    to_settings,
)
from ._dtypes import dtype_name
from ._files import Path, encode_path
from ._fourier import FftOptions, Strategy, fft_options
from ._layouts import RankOrder, Storage, grid_options, layout_options, process_grid
from ._options import lists_options
from ._plans import HaloOptions, halo_options

if TYPE_CHECKING:
    from mpi4py import MPI
    from typing_extensions import Unpack

Outcome = Literal["timed", "dropped", "failed"]


@dataclass(frozen=True, kw_only=True)
class Work:
    """The tuner makes its own contexts and arrays, so options may name no workspace or layout."""

    dtype: Any = "float64"
    own_memory: bool = False
    """Says that the program's arrays are not from `zeros`."""
    weight: float = 1
    """How often the item runs, relative to the others."""

    def _convert(self, axes: int) -> _core.Work:
        raise TypeError("work must be a TransposeWork, a HaloWork or an FftWork")

    def _use(self) -> tuple[bool, float]:
        return flag("own_memory", self.own_memory), real("weight", self.weight)


@dataclass(frozen=True)
class TransposeWork(Work):
    """A transpose from the pencils along one axis to those along another."""

    source: int
    target: int
    _: KW_ONLY
    source_storage: Storage | None = None
    target_storage: Storage | None = None
    fields: int = 1
    in_place: bool = False

    def _convert(self, axes: int) -> _core.Work:
        return _core.transpose_work(
            axis_among(axes)("source", self.source),
            axis_among(axes)("target", self.target),
            layout_options(axes, **self.source_storage or {}),
            layout_options(axes, **self.target_storage or {}),
            dtype_name(self.dtype),
            narrow("fields", self.fields),
            flag("in_place", self.in_place),
            *self._use(),
        )


@dataclass(frozen=True)
class HaloWork(Work):
    """A halo exchange on the pencils along `axis`."""

    axis: int
    _: KW_ONLY
    storage: Storage
    options: HaloOptions | None = None

    def _convert(self, axes: int) -> _core.Work:
        return _core.halo_work(
            axis_among(axes)("axis", self.axis),
            layout_options(axes, **self.storage),
            halo_options(axes, **self.options or {}),
            dtype_name(self.dtype),
            *self._use(),
        )


@dataclass(frozen=True)
class FftWork(Work):
    """An FFT of a field on the pencils along `axis`, forward and back."""

    axis: int
    _: KW_ONLY
    storage: Storage | None = None
    options: FftOptions | None = None
    in_place: bool = False

    def _convert(self, axes: int) -> _core.Work:
        dtype = dtype_name(self.dtype)
        options, modes = fft_options(axes, dtype, **self.options or {})
        work: _core.Work = _core.fft_work(
            axis_among(axes)("axis", self.axis),
            layout_options(axes, **self.storage or {}),
            options,
            dtype,
            modes,
            flag("in_place", self.in_place),
            *self._use(),
        )
        return work


class Candidate(NamedTuple):
    """One combination of settings, and how it fared."""

    ranks: tuple[int, ...]
    transport: Transport
    sync: Sync
    chunk_bytes: int
    fft_strategy: Strategy
    outcome: Outcome
    seconds: float
    """The weighted sum of the work's times, on the slowest rank: the median of the trials."""
    spread: float
    failure: str


class Tuning(NamedTuple):
    """The tuner's choice, which is the same on all ranks."""

    settings: Settings
    """For `Context`: the caller's, with the choice filled in."""
    ranks: tuple[int, ...]
    """For `Pencils`."""
    fft_strategy: Strategy
    candidates: list[Candidate]
    """All that were tried: the choice, and then from fast to slow."""
    from_file: bool


def _candidate(values: tuple[Any, ...]) -> Candidate:
    ranks, transport, sync, chunk_bytes, strategy, outcome, *measured = values
    return Candidate(
        ranks,
        get_args(Transport)[transport],
        get_args(Sync)[sync],
        chunk_bytes,
        get_args(Strategy)[strategy],
        get_args(Outcome)[outcome],
        *measured,
    )


@lists_options(Settings)
def tune(
    comm: MPI.Intracomm | None,
    extents: Sequence[int],
    work: Sequence[TransposeWork | HaloWork | FftWork],
    *,
    ranks: Sequence[int] | None = None,
    rank_order: RankOrder = "row_major",
    grids: Sequence[Sequence[int]] = (),
    protocols: Sequence[tuple[Transport, Sync]] = (),
    warmups: int = 2,
    trials: int = 7,
    drop_ratio: float = 1.5,
    exhaustive: bool = False,
    file: Path | None = None,
    retune: bool = False,
    progress: Callable[[Candidate], object] | None = None,
    **settings: Unpack[Settings],
) -> Tuning:
    """Collective. Times `work` on pencils of `extents`, and returns the fastest settings.

    `ranks` and any `settings` that are given are fixed, and `grids` and `protocols` narrow the
    choice. `file` keeps results, so that a second run measures nothing unless it has `retune`.
    `progress` is called after each measurement, and must not communicate. What it raises is raised
    again when the tuning has ended, but KeyboardInterrupt ends it at once.
    """
    comm = communicator(comm, "tune")
    with agreeing_on(comm, "tune"):
        extents = shape("extents", extents)
        items = [instance("each work", item, Work)._convert(len(extents)) for item in work]
        search = _core.search(
            context_options(**settings),
            grid_options(ranks, rank_order, comm.size),
            [process_grid("grids", grid, comm.size) for grid in grids],
            [
                (choice(Transport)("protocols", t), choice(Sync)("protocols", s))
                for t, s in protocols
            ],
            narrow("warmups", warmups),
            narrow("trials", trials),
            real("drop_ratio", drop_ratio),
            flag("exhaustive", exhaustive),
            flag("retune", retune),
        )
        if file is not None:
            search.keep_in(encode_path(file))

    raised: list[BaseException] = []

    def report(values: tuple[Any, ...]) -> None:
        try:
            if progress is not None and not raised:
                progress(_candidate(values))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # The other ranks still get their result.
            raised.append(error)

    options, grid, strategy, tried, from_file = _core.tune(
        comm.py2f(), extents, items, search, report
    )
    if raised:
        raise raised[0]
    candidates = [_candidate(values) for values in tried]
    return Tuning(to_settings(options), grid, get_args(Strategy)[strategy], candidates, from_file)
