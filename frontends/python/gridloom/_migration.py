"""Sends the rows of arrays, such as particles, each to a rank of the caller's choice."""

import math
from typing import Any

import numpy

from . import _core
from ._arguments import size_in_bytes
from ._arrays import LISTS
from ._context import Context, Handle, agreeing
from ._dense import Dense, integers


def _as_rows(rows: Dense) -> tuple[_core.Memory, int]:
    """Its memory, and the elements in each row. NumPy's go as bytes, so that any dtype will do."""
    array, width = rows.array, math.prod(rows.array.shape[1:])
    if isinstance(array, numpy.ndarray):
        return Dense(array.reshape(-1).view(numpy.uint8)).memory(), width * array.itemsize
    return rows.memory(), width


def _admit(context: Context, arrays: Any, rows: int, why: str) -> list[Dense]:
    is_list = isinstance(arrays, LISTS)
    admitted = []
    for index, array in enumerate(arrays if is_list else [arrays]):
        name = f"arrays[{index}]" if is_list else "the array"
        admitted.append(Dense.of(context, name, array))
        if tuple(array.shape[:1]) != (rows,):
            raise ValueError(f"{name} has shape {tuple(array.shape)}, but {why.format(rows)}")
    return admitted


class Migration(Handle):
    """Where `migrate` sent each row. Its calls are collective, and take an array or a list of
    arrays. Each result is new, and has the framework, memory and dtype of its input."""

    def __init__(self, context: Context, core: _core.Migration) -> None:
        """Only `migrate` makes one."""
        self._context = context
        self._core = core

    def forward(self, arrays: Any) -> Any:
        """Sends further arrays the same way."""
        return self._move("migrate", arrays, is_forward=True)

    def back(self, arrays: Any) -> Any:
        """Returns a value for each row that has arrived to that row's first place."""
        return self._move("Migration.back", arrays, is_forward=False)

    def _move(self, subject: str, arrays: Any, is_forward: bool) -> Any:
        before, after = self._core.rows()
        with agreeing(self._context, subject) as shared:
            if is_forward:
                inputs = _admit(self._context, arrays, before, "ranks has {} entries")
            else:
                inputs = _admit(self._context, arrays, after, "{} rows have arrived here")
            rows = [tuple(one.array.shape[1:]) for one in inputs]
            shared.dtype = " and ".join(
                f"{str(one.array.dtype).removeprefix('torch.')} in rows of shape {row}"
                for one, row in zip(inputs, rows)
            )
            count = after if is_forward else before
            outputs = [one.like((count, *row)) for one, row in zip(inputs, rows)]
            moves = [(_as_rows(i), _as_rows(o), i.stream) for i, o in zip(inputs, outputs)]
        for (source, width), (out, _), stream in moves:
            self._core.move(self._context._core, is_forward, source, out, width, stream)
        results = [one.array for one in outputs]
        return results if isinstance(arrays, LISTS) else results[0]


def migrate(
    context: Context,
    arrays: Any,
    ranks: Any,
    *,
    staging_bytes: int | str = _core.default_migration_staging_bytes,
) -> tuple[Any, Migration]:
    """Collective. Sends row `i` of an array, or of each in a list, to `ranks[i]`. Returns the rows
    that arrive, ordered by their sender and then as they were, and the way back.

    Arrays may lie in host memory or on the context's GPU, and stay as they are. `staging_bytes` is
    the most host memory that a call takes for data on each rank.
    """
    with agreeing(context, "migrate"):
        targets = integers("ranks", ranks)
        if targets.ndim != 1:
            raise ValueError(f"ranks has shape {targets.shape}, but must have one axis")
        # Narrowing could turn a wrong one into a right one.
        if targets.size > 0 and not 0 <= targets.min() <= targets.max() < context.size:
            row = numpy.argmax((targets < 0) | (targets >= context.size))
            raise ValueError(f"ranks[{row}] = {targets[row]} must be from 0 to {context.size - 1}")
        memory = Dense(numpy.require(targets, numpy.int32, ["C", "A"])).memory()
        staging_bytes = size_in_bytes("staging_bytes", staging_bytes)
    route = Migration(context, _core.migration(context._core, memory, staging_bytes))
    return route.forward(arrays), route
