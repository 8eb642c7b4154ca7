"""The path that every call of a plan takes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from . import _core
from ._arrays import LISTS, Form
from ._context import Context, Handle
from ._errors import Error, attributed, to_library
from ._frameworks import OTHER, Framework, framework_of, known_framework

# As in Caller::Way.
FORWARD, BACKWARD, START_FORWARD, START_BACKWARD = range(4)
BACKWARD_ADJOINT, FORWARD_ADJOINT, CONVOLVE = range(4, 7)
_STARTED = START_FORWARD, START_BACKWARD


class Operands(NamedTuple):
    """What a call has to tell the frameworks when it ends."""

    leader: Framework
    """The first output's, which gives the stream, so that its later work sees the result."""
    frameworks: set[Framework]
    written: Sequence[Any]


class Caller(Handle):
    """Calls are collective. One that this rank refuses fails the plan for good, and the ranks that
    wait for it get an error that names this one."""

    def __init__(
        self,
        context: Context,
        core: _core.Caller,
        source: Form,
        target: Form | None,
        overwrites_input: bool = False,
    ) -> None:
        """Without a `target`, a call's input is its output."""
        self._context = context._core
        self._caller = core
        self._rank = context.rank
        self._gpu = context._gpu
        # The forms of the input and the output, for each way.
        self._forms = ((source, target), (target or source, source)) * 3 + ((source, source),)
        self._overwrites_input = overwrites_input
        self._started: Operands | None = None

    def _call(self, way: int, source: Any, out: Any) -> Any:
        """One field in one framework, which needs no copy, is usual. This takes a short path for
        that, and leaves all else, such as arrays that do not fit, to `_call_any`."""
        given, wanted = self._forms[way]
        own = known_framework(type(source))
        is_alike = out is None or type(out) is type(source)
        if not own or not is_alike or source.ndim != given.ndim or self._overwrites_input:
            return self._call_any(way, source, out)
        result, call, stream = out, None, 0
        try:
            stream = own.stream(self._gpu) if self._gpu >= 0 else 0
            given.check_origin("the input", source)
            inputs = [own.export(source)]
            if wanted and out is None:
                result = wanted.new(own)
            elif wanted:
                wanted.check_origin("out", out)
            call = self._caller.admit(way, inputs, [own.export(result)] if wanted else inputs)
        except (TypeError, ValueError):
            result = None  # Its memory can serve the second try.
        except Exception as cause:
            self._refuse(way, 1, stream, cause)
        if call is None:
            return self._call_any(way, source, out)
        if out is not None:
            own.mark_written(out)
        self._caller.run(call, stream)
        if way in _STARTED:
            self._started = Operands(own, {own}, (result,))
        return result

    def _call_any(
        self,
        way: int,
        source: Any,
        out: Any,
        admit_more: Callable[[Framework, int], Sequence[Any]] = lambda _leader, _stream: (),
    ) -> Any:
        """`admit_more` hands the plan further inputs for a stream, and returns those arrays."""
        given, wanted = self._forms[way]
        stream = 0
        try:
            if wanted and out is None:
                out = new_like(source, given, wanted)
            inputs, outputs = _fields(source, out, given, wanted)
            leader = framework_of(outputs[0])
            stream = leader.stream(self._gpu) if self._gpu >= 0 else 0
            more = admit_more(leader, stream)
            frameworks = {framework_of(array) for array in (*inputs, *outputs, *more)}
            if wanted:
                inputs = [given.readable(a, leader, self._overwrites_input) for a in inputs]
            capsules = export(inputs, leader, stream)
            results = export(outputs, leader, stream) if wanted else capsules
            call = self._caller.admit(way, capsules, results)
        except Exception as cause:
            self._refuse(way, given.count(source), stream, cause)

        written = (*inputs, *outputs) if self._overwrites_input else tuple(outputs)
        _mark_written(written)
        self._caller.run(call, stream)
        if way in _STARTED:
            self._started = Operands(leader, frameworks, written)
        else:
            self._order_later_work(frameworks, stream)
        return out

    def _refuse(self, way: int, fields: int, stream: int, cause: Exception) -> NoReturn:
        """Fails the plan, so that the peers hear of it."""
        with suppress(Error):  # It may tell of an earlier failure, and not of this one.
            self._caller.refuse(way, fields, to_library(cause), stream)
        raise attributed(cause, type(self).__name__, self._rank) from cause

    def finish(self) -> None:
        """Completes the call that was started. On a GPU, later work in the current stream waits
        for it. Started plans may be finished in any order, by the thread that started them."""
        leader, frameworks, written = self._started or Operands(OTHER, set(), ())
        self._started = None
        stream = leader.stream(self._gpu) if self._gpu >= 0 else 0
        _mark_written(written)  # Autograd may have saved them since the start.
        self._caller.finish(stream)
        self._order_later_work(frameworks, stream)

    def _order_later_work(self, frameworks: set[Framework], stream: int) -> None:
        """No framework may read, write or reuse an array before the call in `stream` has ended."""
        if self._gpu < 0:
            return
        if OTHER in frameworks:  # Its stream is not known, so the host waits.
            self._context.synchronize(stream)
            return
        for other in {framework.stream(self._gpu) for framework in frameworks} - {stream}:
            self._context.order_streams(stream, other)


def new_like(source: Any, given: Form, wanted: Form) -> Any:
    """A list, a batch or a single array, as the input is."""
    if isinstance(source, LISTS):
        return [wanted.new(framework_of(array)) for array in source]
    batch = given.batch_of(source)
    own = framework_of(source)
    return wanted.new_batch(own, batch) if batch else wanted.new(own)


def _fields(
    source: Any, out: Any, given: Form, wanted: Form | None
) -> tuple[Sequence[Any], Sequence[Any]]:
    """A call's inputs and outputs, with those checks made that no capsule allows."""
    inputs = given.split(source, is_written=wanted is None)
    outputs = wanted.split(out, is_written=True) if wanted else inputs
    if not inputs:
        raise ValueError("the list of fields is empty")
    if len(outputs) != len(inputs):
        raise ValueError(f"there are {len(inputs)} inputs, but out has {len(outputs)}")
    for index, (read, written) in enumerate(zip(inputs, outputs, strict=True)):
        which = f"[{index}]" if len(inputs) > 1 else ""
        framework_of(written).check_mutable(("out" if wanted else "the field") + which, written)
        if wanted is None:
            given.check_origin("the field" + which, written)
        elif read is not written:  # In place, one array holds both layouts.
            given.check_origin("the input" + which, read)
            wanted.check_origin("out" + which, written)
    return inputs, outputs


def export(arrays: Sequence[Any], leader: Framework, stream: int) -> list[Any]:
    capsules = []
    for array in arrays:
        own = framework_of(array)
        capsules.append(own.export(array) if own is leader else own.export_to(stream, array))
    return capsules


def _mark_written(arrays: Sequence[Any]) -> None:
    for array in arrays:
        framework_of(array).mark_written(array)
