"""How ranks find each other without MPI."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from . import _core
from ._errors import Error, checking


@dataclass(frozen=True)
class Bootstrap:
    """Takes the place of a communicator in `Context`, which then never initialises MPI.

    all_gather
        Takes this rank's bytes, and returns those of all ranks, by rank. Their lengths may differ,
        and it may pad them at the end. The context calls it once, and does not keep it.
    one_host
        A promise that all ranks are on one host. It spares the context starting UCX, which it
        otherwise must do before it knows where they are.
    """

    rank: int
    size: int
    all_gather: Callable[[bytes], Iterable[bytes]]
    one_host: bool = False


def core_bootstrap(bootstrap: Bootstrap) -> _core.Bootstrap:
    def all_gather(mine: bytes) -> list[bytes]:
        everyone = bootstrap.all_gather(mine)
        with checking("Context", bootstrap.rank):
            try:
                return [bytes(memoryview(theirs)) for theirs in everyone]
            except TypeError as cause:
                raise TypeError(f"all_gather must return a list of bytes: {cause}") from cause

    with checking("Context", bootstrap.rank):
        if not callable(bootstrap.all_gather):
            raise TypeError(f"all_gather = {bootstrap.all_gather!r} is not a function")
        try:
            rank, size = operator.index(bootstrap.rank), operator.index(bootstrap.size)
            return _core.bootstrap(rank, size, all_gather, bool(bootstrap.one_host))
        except TypeError:
            raise TypeError(
                f"rank = {bootstrap.rank!r} and size = {bootstrap.size!r} must be 32-bit integers"
            ) from None


def torch_bootstrap(group: Any) -> Bootstrap:
    """Of a process group of torch.distributed, or with None of its default one."""
    distributed = import_module("torch.distributed")
    if not (distributed.is_available() and distributed.is_initialized()):
        raise Error(
            "Context.from_torch: call torch.distributed.init_process_group() first", "invalid_state"
        )
    with checking("Context.from_torch", distributed.get_rank()):
        if group == distributed.GroupMember.NON_GROUP_MEMBER:
            raise ValueError("this process is not in the group")
        if not isinstance(group, distributed.ProcessGroup | None):
            raise TypeError(f"group = {group!r} is not a process group")
    size = distributed.get_world_size(group)

    def all_gather(mine: bytes) -> list[bytes]:
        everyone = [b""] * size
        distributed.all_gather_object(everyone, mine, group)
        return everyone

    one_host = os.environ.get("LOCAL_WORLD_SIZE") == str(distributed.get_world_size())
    return Bootstrap(distributed.get_rank(group), size, all_gather, one_host)
