"""Has the ranks agree on each call that a framework makes, before any data moves.

A framework decides on each rank alone which derivatives to run, and when. A plan cannot tell one
of its calls from another, so it would mix the cells of two that only look alike. Calls are
therefore numbered, and a derivative goes by the number of the call that it is taken of.
"""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from ._context import Context, agreeing
from ._errors import ArgumentError, Error


@dataclass
class Counts:
    """Of what the ranks have agreed on, so they are the same on all."""

    plans: int = 0
    calls: int = 0


_counts: WeakKeyDictionary[Context, Counts] = WeakKeyDictionary()


class Pairing:
    """A plan's part in this. All ranks make their plans in the same order."""

    def __init__(self, context: Context, advice: str) -> None:
        """`advice` tells how a program comes to make other calls on one rank, and what to do."""
        self.context = context
        self._advice = advice
        self._counts = _counts.setdefault(context, Counts())
        self._counts.plans += 1
        self._plan = self._counts.plans

    def agree(self, name: str, check: Callable[[], None], origin: int, previous: int) -> int:
        """Collective, among the hosts alone. Raises on all ranks if their calls differ, or if
        `check` raises on one, and otherwise returns the call's number, which is positive.

        A derivative has the number of its call as `origin`. With `previous`, the number of the
        context's call before it, a call that is recomputed keeps its number. Others have 0.
        """
        number = (previous or self._counts.calls) + 1
        purpose = f"for the derivative of call {origin}" if origin else f"as call {number}"
        subject = f"{name} (plan {self._plan}, {purpose})"
        try:
            with agreeing(self.context, subject):
                check()
        except Error as error:
            if error.kind == "mismatch":
                difference = str(error).partition("): ")[2]
                raise ArgumentError(f"{name}: {difference}. {self._advice}", error.kind) from None
            if error.kind in ("timeout", "peer_failed"):
                raise Error(f"{subject}: {error}. {self._advice}", error.kind) from None
            raise
        self._counts.calls += 1
        return number
