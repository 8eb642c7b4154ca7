"""Sums, minima and maxima whose bits do not depend on the ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, get_args
from weakref import WeakKeyDictionary

from . import _core
from ._arguments import axis_among, choice, each, instance
from ._arrays import Form, plain
from ._calls import FORWARD, Caller
from ._context import Context, agreeing
from ._dtypes import dtype_name, numpy_dtype
from ._frameworks import OTHER, framework_of, named
from ._layouts import Array, Layout, core_layout, wrap_layout

ReduceOp = Literal["sum", "min", "max"]

_op_number = choice(ReduceOp, {"minimum": "min", "maximum": "max"})

# NumPy sums these in 64 bits.
_SHORT_INTEGERS = {"bool", "int8", "int16", "int32", "uint8", "uint16", "uint32"}

_MOST_PLANS = 32
# The plans that `reduce` has made, the one that it used last at the end.
_plans: WeakKeyDictionary[Context, dict[object, Reduce]] = WeakKeyDictionary()


def _reduced_axes(axes: Any, count: int) -> tuple[int, ...]:
    return tuple(sorted(each(axis_among(count), "axes", axes)))


class Reduce(Caller):
    """What `reduce` does, as a plan. Its calls do not wait for the other ranks' hosts."""

    def __init__(
        self,
        context: Context,
        layout: Layout,
        op: ReduceOp = "sum",
        dtype: Any = "float64",
        *,
        axes: int | Sequence[int] | None = None,
    ) -> None:
        """Collective. The result has the same `dtype`, so a sum of integers may wrap around."""
        with agreeing(context, "Reduce") as shared:
            name = shared.dtype = dtype_name(dtype)
            boxes = core_layout("layout", layout)
            converted = _op_number("op", op), _reduced_axes(axes, layout.ndim)
        core = _core.reducer(context._core, boxes, name, *converted)
        result = wrap_layout(core.result(), layout._ranks)
        super().__init__(context, core, Form(context, layout, name), Form(context, result, name))

    def run(self, array: Array, out: Any = None) -> Array:
        """Reduces an array, or each of a list or batch of them, and returns `out`, in which the
        reduced axes have length 1. Without that it makes an array of the input's framework. On a
        GPU it only enqueues, in the current stream."""
        result: Array = self._call(FORWARD, array, out)
        return result


def _operand(context: Context, layout: Layout, array: Any, is_sum: bool) -> tuple[Any, str]:
    """The array as a plan for `layout` takes it, and its dtype."""
    array = plain(context._core, array)
    own = framework_of(array)
    if own is OTHER and context._gpu < 0:
        own.export(array)  # It says what is wrong with one that is no array at all.
        own = named("numpy")
        array = own.borrow(array)
    form = Form(context, layout, _core.dtype_of(own.export(array)))
    form.check_origin("the array", array)
    array = form.readable(array, own)
    _core.check_input(form._core, own.export(array))
    if own is OTHER:
        raise TypeError("an array on a GPU must be PyTorch's or CuPy's")
    if not is_sum or form.dtype not in _SHORT_INTEGERS:
        return array, form.dtype
    context._core.await_started(own.stream(context._gpu) if context._gpu >= 0 else 0)
    widened = Form(context, layout, "int64").new(own)
    widened[...] = array
    return widened, "int64"


def reduce(
    context: Context,
    layout: Layout,
    array: Any,
    op: ReduceOp = "sum",
    *,
    axes: int | Sequence[int] | None = None,
) -> Any:
    """Collective. The "sum", "min" or "max" of the owned cells, with the same bits for any ranks,
    layout, route, threads and kind of memory. NaN and infinity come through.

    Without `axes` it returns a NumPy scalar. With them, each rank gets an array over its own range
    of the other axes, without ghosts, in which the reduced ones have length 1.
    """
    with agreeing(context, "reduce") as shared:
        op = get_args(ReduceOp)[_op_number("op", op)]
        along = _reduced_axes(axes, instance("layout", layout, Layout).ndim)
        array, dtype = _operand(context, layout, array, op == "sum")
        # All ranks must find a plan or none, so their own padding is left out.
        cells = layout._boxes, layout.order, layout.halo
        shared.dtype = f"{dtype} (op {op}, axes {along}, layout {hash(cells):x})"

    plans = _plans.setdefault(context, {})
    key = cells, dtype, op, along
    plan = plans.pop(key, None) or Reduce(context, layout, op, dtype, axes=along or None)
    plans[key] = plan
    if len(plans) > _MOST_PLANS:
        del plans[next(iter(plans))]
    result = plan.run(array)
    if along:
        return result
    context.synchronize()
    value = result.get() if hasattr(result, "get") else result
    return numpy_dtype(dtype).type(value.item())
