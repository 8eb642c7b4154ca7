"""Contexts, and how a check in Python comes to fail on all ranks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast, get_args

from . import _core
from ._arguments import choice, flag, instance, narrow, optional, real, wide
from ._errors import Error, checking, to_library
from ._frameworks import current_streams

if TYPE_CHECKING:
    from mpi4py import MPI
    from typing_extensions import Self, Unpack

Memory = Literal["host", "device"]
Transport = Literal["auto", "mpi", "ucx", "nvshmem", "nccl"]
Sync = Literal["signal", "barrier"]
Flush = Literal["auto", "always", "never"]


class Settings(TypedDict, total=False):
    """A context's options. One that is left out or None takes its environment variable, such as
    GRIDLOOM_TRANSPORT, and then its default. `memory` has no variable, and defaults to "host"."""

    memory: Memory
    transport: Transport | None
    sync: Sync | None
    ranks_per_node: int | None
    timeout: float | None
    threads: int | None
    chunk_bytes: int | None
    flush: Flush | None
    shared_keys: int | None
    report: bool | None


_CHOICES = {"memory": Memory, "transport": Transport, "sync": Sync, "flush": Flush}


def context_options(
    memory: Any = "host",
    transport: Any = None,
    sync: Any = None,
    ranks_per_node: Any = None,
    timeout: Any = None,
    threads: Any = None,
    chunk_bytes: Any = None,
    flush: Any = None,
    shared_keys: Any = None,
    report: Any = None,
) -> _core.Settings:
    return _core.settings(
        choice(Memory)("memory", memory),
        optional(choice(Transport), "transport", transport),
        optional(choice(Sync), "sync", sync),
        optional(narrow, "ranks_per_node", ranks_per_node),
        optional(real, "timeout", timeout),
        optional(narrow, "threads", threads),
        optional(wide, "chunk_bytes", chunk_bytes),
        optional(choice(Flush), "flush", flush),
        optional(narrow, "shared_keys", shared_keys),
        optional(flag, "report", report),
    )


def to_settings(options: _core.Settings) -> Settings:
    given = {
        name: get_args(_CHOICES[name])[value] if name in _CHOICES else value
        for name, value in zip(Settings.__annotations__, options.values(), strict=True)
        if value is not None
    }
    return cast("Settings", given)


def communicator(comm: MPI.Intracomm | None, subject: str) -> MPI.Intracomm:
    """Starts MPI if need be, and refuses what would crash it."""
    from mpi4py import MPI

    # Asking another MPI than the one in the headers for its name is safe, but nothing else is.
    ours = _core.mpi_library().decode(errors="replace").strip()
    theirs = MPI.Get_library_version().strip("\0").strip()
    if ours != theirs or _core.is_open_mpi != (MPI.get_vendor()[0] == "Open MPI"):
        raise Error(
            f"{subject}: mpi4py uses {' '.join(theirs.split()[:3])}, which is not the MPI that "
            "Gridloom was built with; reinstall it with MPICC set to that MPI's compiler: "
            "pip install --force-reinstall --no-cache-dir --no-binary mpi4py mpi4py",
            "unsupported",
        )
    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise Error(f"{subject}: it must come between MPI.Init and MPI.Finalize", "invalid_state")
    with checking(subject, MPI.COMM_WORLD.rank):
        if comm == MPI.COMM_NULL:
            raise ValueError("comm is MPI.COMM_NULL")
        return MPI.COMM_WORLD if comm is None else instance("comm", comm, MPI.Intracomm)


@contextmanager
def agreeing_on(comm: MPI.Intracomm, subject: str) -> Iterator[None]:
    """Surrounds the checks before a collective call that takes a communicator."""
    try:
        yield
    except Exception as cause:
        _core.refuse_on(comm.py2f(), subject, to_library(cause))
        raise


@contextmanager
def agreeing(context: Context, subject: str) -> Iterator[SimpleNamespace]:
    """Surrounds the checks before a collective call. If they fail on any rank, or set another
    `dtype` in what this yields, all ranks raise."""
    core = instance("context", context, Context)._core
    shared = SimpleNamespace(dtype="")
    try:
        yield shared
    except Exception as cause:
        core.agree(subject, to_library(cause), "")
        raise
    core.agree(subject, None, shared.dtype)


class Context:
    """A set of ranks and one kind of memory. Everything else is made from a context."""

    def __init__(self, comm: MPI.Intracomm | None = None, **settings: Unpack[Settings]) -> None:
        """Collective. Works on a private duplicate of `comm`, by default of MPI.COMM_WORLD. With
        memory="device" it binds to the current GPU."""
        comm = communicator(comm, "Context")
        with agreeing_on(comm, "Context"):
            options = context_options(**settings)
        self._core = _core.context(comm.py2f(), options)
        self._gpu = self._core.gpu()
        self._rank = comm.rank
        self._size = comm.size

    @property
    def rank(self) -> int:
        return self._rank

    @property
    def size(self) -> int:
        return self._size

    @property
    def gpu(self) -> int | None:
        """The ordinal of a device context's GPU."""
        return self._gpu if self._gpu >= 0 else None

    @property
    def settings(self) -> Settings:
        """The options in force, with every one filled in."""
        return to_settings(self._core.settings())

    @property
    def workspace_bytes(self) -> int:
        """The size of the workspace that this context's plans share."""
        return self._core.workspace_bytes()

    def progress(self) -> None:
        """Advances the exchanges that this thread has started, without waiting."""
        self._core.progress()

    def synchronize(self) -> None:
        """Waits for the frameworks' current streams and the default stream, and raises the error of
        any plan that failed on the GPU meanwhile."""
        if self._gpu >= 0:
            for stream in current_streams(self._gpu):
                self._core.synchronize(stream)

    def close(self) -> None:
        """Collective. Releases now what all ranks have dropped. Afterwards the context makes
        nothing and its plans refuse to run; arrays that are still alive keep their contents."""
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, raised: type[BaseException] | None, *details: object) -> None:
        # An exception may be this rank's alone, and then the others would not join in.
        if raised is None:
            self.close()

    def __repr__(self) -> str:
        where = "host memory" if self._gpu < 0 else f"GPU {self._gpu}"
        return f"<gridloom.Context: rank {self._rank} of {self._size}, {where}>"


class Workspace:
    """Where data lands when a call is in place or ends in ordinary memory. Calls that share a
    workspace take turns, so give a plan its own to let it overlap with others."""

    def __init__(self, context: Context) -> None:
        """Collective."""
        self._core = _core.workspace(instance("context", context, Context)._core)

    @property
    def bytes(self) -> int:
        return self._core.bytes()


def core_workspace(name: str, workspace: Any) -> _core.Workspace:
    return instance(name, workspace, Workspace)._core
