"""The path that every call of a plan takes."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._context import Context
from ._errors import Error, attributed
from ._frameworks import Framework, framework_of
from ._layouts import Layout

# As in Caller::Way.
FORWARD, STARTED, BACKWARD = range(3)

_LISTS = (list, tuple)


class Caller:
    """Calls are collective. One that this rank refuses fails the plan for good, and the ranks that
    wait for it get an error that names this one."""

    def __init__(self, context: Context, core: _core.Caller) -> None:
        self._caller = core
        self._rank = context.rank
        self._gpu = context._gpu
        self._refusal: str | None = None
        self._leader = Framework()

    def _call(self, way: int, source: Any, out: Any, target: tuple[Layout, str] | None) -> Any:
        """`target` is the layout and dtype of the output, or None if the input is the output."""
        several = isinstance(source, _LISTS)
        inputs = source if several else (source,)
        stream = 0
        try:
            if not inputs:
                raise ValueError("the list of fields is empty")
            if out is None and target is not None:
                layout, dtype = target
                made = [layout._new(framework_of(a), dtype, self._gpu) for a in inputs]
                out = made if several else made[0]
            outputs = out if isinstance(out, _LISTS) else (out,)
            if len(outputs) != len(inputs):
                raise ValueError(f"there are {len(inputs)} inputs, but out has {len(outputs)}")

            # The first output's framework gives the stream, so its later work sees the result.
            leader = self._leader = framework_of(outputs[0])
            if self._gpu >= 0:
                stream = leader.stream(self._gpu)
            given = _export(inputs, leader, stream)
            self._caller.call(
                way, given, _export(outputs, leader, stream) if target else given, stream
            )
        except Error as error:
            self._raise_if_refused(error)
            raise
        except Exception as cause:
            self._caller.refuse(way, len(inputs), stream)
            refusal = attributed(cause, type(self).__name__, self._rank)
            self._refusal = str(refusal)
            raise refusal from cause
        return out

    def _raise_if_refused(self, error: Error) -> None:
        """The library never learnt the real reason for a refusal, so its own message is wrong."""
        if self._refusal is not None:
            message = f"the plan failed for good earlier: {self._refusal}"
            raise type(error)(message, error.kind) from None


def _export(arrays: Sequence[Any], leader: Framework, stream: int) -> list[Any]:
    capsules = []
    for array in arrays:
        own = framework_of(array)
        capsules.append(own.export(array) if own is leader else own.export_to(stream, array))
    return capsules
