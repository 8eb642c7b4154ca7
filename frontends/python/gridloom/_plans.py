"""Transposes and halo exchanges."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from . import _core
from ._arguments import axis_among, choice, each, flag, narrow, optional, wide
from ._arrays import LISTS, Form
from ._calls import FORWARD, START_FORWARD, Caller
from ._context import Context, Workspace, agreeing, core_workspace
from ._dtypes import dtype_name
from ._layouts import Array, Layout, core_layout
from ._options import converts, lists_options
from ._walls import Walls, rules_by_axis, split_by_layout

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
    width
        How many layers to fill. The default is all that are stored.
    walls
        Fills the ghosts beyond the walls too, as `pywt.pad` would: "zero"; "symmetric" and
        "antisymmetric" for cell centres; "reflect" and "antireflect" for faces on the wall. None
        leaves them alone. Give one rule for all walls, or for each axis a rule or a low and a high
        one. With several layouts it may be a list with such a tuple for each.
    symmetric_only, workspace, fields
        As for `Transpose`.
    """

    periodic: bool | Sequence[bool]
    axes: int | Sequence[int]
    sides: Side | Sequence[Side]
    faces_only: bool
    span_ghosts: bool
    width: int | Sequence[int]
    walls: Walls | Sequence[Walls]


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
    layouts: Sequence[Layout] = (),
    /,
    *,
    periodic: Any = False,
    axes: Any = None,
    sides: Any = "both",
    faces_only: Any = False,
    span_ghosts: Any = False,
    width: Any = None,
    walls: Any = None,
    symmetric_only: Any = False,
    workspace: Any = None,
    fields: Any = 1,
) -> _core.HaloOptions:
    """One value stands for `count` axes. `layouts` are those of a plan for unlike fields."""
    periods = each(flag, "periodic", periodic, count)
    by_layout = split_by_layout(walls, count, layouts)
    return _core.halo_options(
        periods,
        each(axis_among(count), "axes", axes),
        each(choice(Side), "sides", sides, count),
        flag("faces_only", faces_only),
        flag("span_ghosts", span_ghosts),
        plan_options(symmetric_only=symmetric_only, workspace=workspace, fields=fields),
        each(wide, "width", width),
        [] if by_layout else rules_by_axis("walls", walls, periods),
        [rules_by_axis(f"walls[{index}]", own, periods) for index, own in enumerate(by_layout)],
    )


def _option_axes(layouts: Sequence[Layout], options: HaloOptions) -> int:
    """How many axes the options have: a section's own, or those of the layout that it is from."""
    own, root = layouts[0].ndim, layouts[0]._root_ndim
    if any(layout._root_axes != layouts[0]._root_axes for layout in layouts):
        return root
    names = ("periodic", "sides", "width") + (("walls",) if len(layouts) == 1 else ())
    lengths = {len(given) for name in names if isinstance(given := options.get(name), LISTS)}
    return own if root not in lengths and (own in lengths or len(layouts) == 1) else root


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
        self._plan_reverse: Callable[[], Transpose] = partial(
            Transpose, context, target, source, name, **options
        )

    def reversed(self) -> Transpose:
        """Collective. Plans the way back, with the same options. On owned cells it is both the
        inverse and the adjoint."""
        return self._plan_reverse()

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


class _Forms(Form):
    """Those of unlike fields, which a call passes as a list."""

    def __init__(self, context: Context, layouts: Sequence[Layout], dtypes: Sequence[str]) -> None:
        super().__init__(context, layouts[0], dtypes[0])
        self.ndim = -1  # No single array fits.
        self._each = [Form(context, *both) for both in zip(layouts, dtypes, strict=True)]

    def split(self, arrays: Any, is_written: bool) -> Sequence[Any]:
        fields = arrays if isinstance(arrays, LISTS) else (arrays,)
        if len(fields) != len(self._each):
            raise ValueError(
                f"the plan has {len(self._each)} layouts, so a call takes a list of as many "
                f"fields, but this one has {len(fields)}"
            )
        for index, (form, field) in enumerate(zip(self._each, fields, strict=True)):
            form.check_origin(f"the field[{index}]", field)
        return fields

    def check_origin(self, name: str, array: Any) -> None:
        """Only `split` knows which layout an array is for, so it has done this."""


class Halo(Plan):
    """Fills the ghost cells of a layout from the ranks that own them, however far away.

    With a list of layouts, a call takes one field for each, and they share their messages. `dtype`
    may then be a list too. The layouts must share a decomposition, as those do that are made from
    one by `replace`, `resized` and `section`. The options go by the axes of that one, and a section
    keeps those of the axes that it has.
    """

    @lists_options(HaloOptions, halo_options)
    def __init__(
        self,
        context: Context,
        layout: Layout | Sequence[Layout],
        dtype: Any = "float64",
        **options: Unpack[HaloOptions],
    ) -> None:
        """Collective."""
        if not isinstance(layout, LISTS):
            core, form = _plan_halo("Halo", _core.halo, context, layout, dtype, options)
            super().__init__(context, core, form, None)
            return
        with agreeing(context, "Halo") as shared:
            boxes = [core_layout(f"layout[{index}]", one) for index, one in enumerate(layout)]
            if not boxes:
                raise ValueError("the list of layouts is empty")
            names = _dtype_names(dtype, len(boxes))
            shared.dtype = ", ".join(names)
            converted = halo_options(_option_axes(layout, options), layout, **options)
        core = _core.UnlikeHalo(context._core, boxes, names, converted)
        super().__init__(context, core, _Forms(context, layout, names), None)

    def run(self, field: Any) -> None:
        """Fills the ghosts of an array, or of a list or batch of them. On a GPU it only enqueues,
        in the current stream."""
        self._call(FORWARD, field, field)

    def start(self, field: Any) -> None:
        """Begins what `run` does. Until `finish`, do not touch the ghosts, and do not write the
        cells that neighbours need or walls mirror. The plan keeps the arrays alive."""
        self._call(START_FORWARD, field, field)


class HaloSum(Plan):
    """The adjoint of `Halo`. It adds each ghost that a `Halo` with the same options would fill to
    the cell that it would be filled from, and zeroes the ghost. The order of the sums depends on
    the layout and the options alone, so their bits repeat."""

    @lists_options(HaloOptions, halo_options)
    def __init__(
        self,
        context: Context,
        layout: Layout,
        dtype: Any = "float64",
        **options: Unpack[HaloOptions],
    ) -> None:
        """Collective. It refuses `span_ghosts`, `walls` and `symmetric_only`, and booleans and
        floating-point numbers of 16 bits."""
        core, form = _plan_halo("HaloSum", _core.halo_sum, context, layout, dtype, options)
        super().__init__(context, core, form, None)

    def run(self, field: Any) -> None:
        """Adds the ghosts of an array, or of a list or batch of them. On a GPU it only enqueues, in
        the current stream."""
        self._call(FORWARD, field, field)

    def start(self, field: Any) -> None:
        """Begins what `run` does. Until `finish`, do not touch the ghosts, nor the cells that they
        are added to. The plan keeps the arrays alive."""
        self._call(START_FORWARD, field, field)


def _plan_halo(
    subject: str,
    plan: Callable[[_core.Context, _core.Layout, str, _core.HaloOptions], _core.Exchange],
    context: Context,
    layout: Any,
    dtype: Any,
    options: HaloOptions,
) -> tuple[_core.Exchange, Form]:
    with agreeing(context, subject) as shared:
        name = shared.dtype = dtype_name(dtype)
        boxes = core_layout("layout", layout)
        converted = halo_options(_option_axes([layout], options), **options)
    return plan(context._core, boxes, name, converted), Form(context, layout, name)


def _dtype_names(dtype: Any, layouts: int) -> list[str]:
    if not isinstance(dtype, LISTS):
        return [dtype_name(dtype)] * layouts
    if len(dtype) != layouts:
        raise ValueError(f"there are {layouts} layouts, but dtype has {len(dtype)} entries")
    return [dtype_name(one) for one in dtype]
