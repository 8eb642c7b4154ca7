"""The exceptions. The package's own checks raise built-in ones, and the public calls turn those
into these once the other ranks have been told."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from . import _core

# In the order of gridloom::ErrorKind.
Kind = Literal[
    "invalid_argument",
    "mismatch",
    "invalid_state",
    "unsupported",
    "out_of_memory",
    "timeout",
    "peer_failed",
    "system",
]


class Error(RuntimeError):
    """Any failure. The message names the argument, its value and the rank."""

    __module__ = "gridloom"

    def __init__(self, message: str, kind: Kind = "invalid_argument") -> None:
        super().__init__(message)
        self.kind = kind


class ArgumentError(Error, ValueError):
    """An argument is wrong in itself, or the ranks disagree about one that they must share."""

    __module__ = "gridloom"


def _error(message: str, kind: Kind) -> Error:
    return (ArgumentError if kind in ("invalid_argument", "mismatch") else Error)(message, kind)


def _kind_of(cause: Exception) -> Kind:
    if isinstance(cause, MemoryError):
        return "out_of_memory"
    return "unsupported" if isinstance(cause, ImportError) else "invalid_argument"


def from_library(kind: int, message: bytes) -> Error:
    """The extension calls this to translate a gridloom::Error."""
    return _error(message.decode(errors="replace"), get_args(Kind)[kind])


def to_library(cause: Exception) -> _core.Refusal:
    text = str(cause).encode(errors="replace").decode()
    return _core.refusal(get_args(Kind).index(_kind_of(cause)), text)


def attributed(cause: Exception, subject: str, rank: int) -> Error:
    return _error(f"{subject} on rank {rank}: {cause}", _kind_of(cause))


@contextmanager
def checking(subject: str, rank: int) -> Iterator[None]:
    """Surrounds the checks of a call that is not collective."""
    try:
        yield
    except (TypeError, ValueError) as cause:
        if isinstance(cause, Error):
            raise
        raise attributed(cause, subject, rank) from cause
