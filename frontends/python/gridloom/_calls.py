"""The path that every call of a plan takes."""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._context import Context
from ._errors import Error, attributed
from ._frameworks import Framework, framework_of, known_framework
from ._layouts import Layout

# As in Caller::Way.
FORWARD, STARTED, BACKWARD = range(3)

# The layout and dtype of a call's output, or None if its input is its output.
Target = tuple[Layout, str] | None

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
        self._stream = 0

    def _call(self, way: int, source: Any, out: Any, target: Target) -> Any:
        self._stream = 0
        try:
            own = known_framework(type(source))
            if own and (out is None or type(out) is type(source)):
                return self._call_one(way, own, source, out, target)
            return self._call_any(way, source, out, target)
        except Error as error:
            self._raise_if_refused(error)
            raise
        except Exception as cause:
            self._caller.refuse(way, len(_listed(source)), self._stream)
            refusal = attributed(cause, type(self).__name__, self._rank)
            self._refusal = str(refusal)
            raise refusal from cause

    def _call_one(self, way: int, own: Framework, source: Any, out: Any, target: Target) -> Any:
        """One field in one framework, which is usual, and a microsecond faster than `_call_any`."""
        self._follow(own)
        given = [own.export(source)]
        if out is None and target:
            out = target[0]._new(own, target[1], self._gpu)
        self._caller.call(way, given, [own.export(out)] if target else given, self._stream)
        return out

    def _call_any(self, way: int, source: Any, out: Any, target: Target) -> Any:
        inputs = _listed(source)
        if not inputs:
            raise ValueError("the list of fields is empty")
        if out is None and target:
            made = [target[0]._new(framework_of(a), target[1], self._gpu) for a in inputs]
            out = made if inputs is source else made[0]
        outputs = _listed(out)
        if len(outputs) != len(inputs):
            raise ValueError(f"there are {len(inputs)} inputs, but out has {len(outputs)}")

        self._follow(framework_of(outputs[0]))
        given = self._export(inputs)
        self._caller.call(way, given, self._export(outputs) if target else given, self._stream)
        return out

    def _follow(self, leader: Framework) -> None:
        """The first output's framework gives the stream, so its later work sees the result."""
        self._leader = leader
        if self._gpu >= 0:
            self._stream = leader.stream(self._gpu)

    def _export(self, arrays: Sequence[Any]) -> list[Any]:
        capsules = []
        for array in arrays:
            own = framework_of(array)
            leads = own is self._leader
            capsules.append(own.export(array) if leads else own.export_to(self._stream, array))
        return capsules

    def _raise_if_refused(self, error: Error) -> None:
        """The library never learnt the real reason for a refusal, so its own message is wrong."""
        if self._refusal is not None:
            message = f"the plan failed for good earlier: {self._refusal}"
            raise type(error)(message, error.kind) from None


def _listed(arrays: Any) -> Sequence[Any]:
    return arrays if isinstance(arrays, _LISTS) else (arrays,)
