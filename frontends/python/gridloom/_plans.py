"""Transposes and halo exchanges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from . import _core
from ._arguments import axis_among, choice, each, flag, narrow, optional
from ._arrays import Form
from ._calls import FORWARD, START_FORWARD, Caller
from ._context import Context, Workspace, agreeing, core_workspace
from ._dtypes import dtype_name
from ._layouts import Array, Layout, core_layout
from ._options import converts, lists_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Side = Literal["both", "low", "high"]


class PlanOptions(TypedDict, total=False):
    """The options of a transpose.

    symmetric_only
        Needs no workspace, and refuses calls in place, and outputs that are not from `zeros`.
    workspace
        Takes the place of the context's workspace.
    fields
        Sizes the workspace so that this many fields, at most 16, share one round of signals.
    """

    symmetric_only: bool
    workspace: Workspace | None
    fields: int


class HaloOptions(PlanOptions, total=False):
    """The options of a halo exchange. A single value of `periodic` or `sides` stands for all axes.

    periodic
        The default is walls, and ghosts beyond a wall are left alone.
    axes
        The axes to exchange along. The default is all of them.
    sides
        The ghosts to fill: "both", "low" or "high".
    faces_only
        Leaves edges and corners alone.
    span_ghosts
        Extends each block over the ghosts of the axes that are not exchanged.
    symmetric_only, workspace, fields
        As for `Transpose`.
    """

    periodic: bool | Sequence[bool]
    axes: int | Sequence[int]
    sides: Side | Sequence[Side]
    faces_only: bool
    span_ghosts: bool


@converts(PlanOptions)
def plan_options(
    *, symmetric_only: Any = False, workspace: Any = None, fields: Any = 1
) -> _core.TransposeOptions:
    return _core.TransposeOptions(
        flag("symmetric_only", symmetric_only),
        optional(core_workspace, "workspace", workspace),
        narrow("fields", fields),
    )


@converts(HaloOptions)
def halo_options(
    count: int,
    *,
    periodic: Any = False,
    axes: Any = None,
    sides: Any = "both",
    faces_only: Any = False,
    span_ghosts: Any = False,
    symmetric_only: Any = False,
    workspace: Any = None,
    fields: Any = 1,
) -> _core.HaloOptions:
    return _core.halo_options(
        each(flag, "periodic", periodic, count),
        each(axis_among(count), "axes", axes),
        each(choice(Side), "sides", sides, count),
        flag("faces_only", faces_only),
        flag("span_ghosts", span_ghosts),
        plan_options(symmetric_only=symmetric_only, workspace=workspace, fields=fields),
    )


class PlanInfo(NamedTuple):
    """What a plan does on this rank."""

    direct_peers: int
    network_peers: int
    fields_per_round: int
    sent_bytes: int
    workspace_bytes: int
    staging_bytes: int


class Plan(Caller):
    """A plan has one call in flight, and all ranks start their plans in the same order."""

    def __init__(
        self, context: Context, core: _core.Exchange, source: Form, target: Form | None
    ) -> None:
        super().__init__(context, core, source, target)
        self._core = core

    @property
    def info(self) -> PlanInfo:
        return PlanInfo(*self._core.info())

    def describe(self) -> str:
        """This rank's schedule, a line for each block."""
        return self._core.describe()


class Transpose(Plan):
    """Moves an array from one layout to any other. It writes owned cells only."""

    @lists_options(PlanOptions, plan_options)
    def __init__(
        self,
        context: Context,
        source: Layout,
        target: Layout,
        dtype: Any = "float64",
        **options: Unpack[PlanOptions],
    ) -> None:
        """Collective."""
        with agreeing(context, "Transpose") as shared:
            name = shared.dtype = dtype_name(dtype)
            layouts = core_layout("source", source), core_layout("target", target)
            converted = plan_options(**options)
        core = _core.transpose(context._core, *layouts, name, converted)
        super().__init__(context, core, Form(context, source, name), Form(context, target, name))

    def run(self, array: Array, out: Any = None) -> Array:
        """Transposes an array, or a list or batch of them, and returns `out`. Without that it makes
        an ordinary array of the input's framework. On a GPU it only enqueues, in the current
        stream.

        The same start address for both means in place, which does not keep the input's ghosts.
        """
        result: Array = self._call(FORWARD, array, out)
        return result

    def start(self, array: Array, out: Any = None) -> Array:
        """Begins what `run` does. Until `finish`, do not write the input, and do not touch the
        owned cells of the result. The plan keeps both alive."""
        result: Array = self._call(START_FORWARD, array, out)
        return result


class Halo(Plan):
    """Fills the ghost cells of a layout from the ranks that own them, however far away."""

    @lists_options(HaloOptions, halo_options)
    def __init__(
        self,
        context: Context,
        layout: Layout,
        dtype: Any = "float64",
        **options: Unpack[HaloOptions],
    ) -> None:
        """Collective."""
        with agreeing(context, "Halo") as shared:
            name = shared.dtype = dtype_name(dtype)
            boxes = core_layout("layout", layout)
            converted = halo_options(layout.ndim, **options)
        core = _core.halo(context._core, boxes, name, converted)
        super().__init__(context, core, Form(context, layout, name), None)

    def run(self, field: Any) -> None:
        """Fills the ghosts of an array, or of a list or batch of them. On a GPU it only enqueues,
        in the current stream."""
        self._call(FORWARD, field, field)

    def start(self, field: Any) -> None:
        """Begins what `run` does. Until `finish`, do not touch the ghosts, and do not write the
        cells that neighbours need. The plan keeps the arrays alive."""
        self._call(START_FORWARD, field, field)
