"""The rules for the ghosts beyond a wall, in the forms that callers write them."""

from collections.abc import Sequence
from typing import Any, Literal

from ._arguments import choice, each, is_single
from ._layouts import Layout

Wall = Literal["none", "zero", "symmetric", "antisymmetric", "reflect", "antireflect"]
Walls = Wall | Sequence[Wall | Sequence[Wall | None] | None] | None

_number_of = choice(Wall)


def _rule(name: str, value: Any) -> int:
    return _number_of(name, "none" if value is None else value)


def _low_and_high(name: str, value: Any) -> tuple[int, ...]:
    if is_single(value):
        return (_rule(name, value),) * 2
    if len(pair := tuple(value)) != 2:
        raise ValueError(f"{name} = {value!r} must be one rule, or a low and a high one")
    return each(_rule, name, pair)


def rules_by_axis(name: str, walls: Any, periodic: Sequence[bool]) -> list[tuple[int, ...]]:
    """The numbers of each axis's two rules. A single rule is for all axes that have walls."""
    if walls is not None and is_single(walls):
        rule = _rule(name, walls)
        return [(0, 0) if wraps else (rule, rule) for wraps in periodic]
    return list(each(_low_and_high, name, walls))


def split_by_layout(walls: Any, axes: int, layouts: Sequence[Layout]) -> Sequence[Any]:
    """`walls` if it has an entry for each layout, and nothing if it has one for each axis."""
    if not layouts or not isinstance(walls, list | tuple):
        return ()
    given = {index: entry for index, entry in enumerate(walls) if entry is not None}
    if any(is_single(entry) for entry in given.values()):
        return ()
    are_pairs = all(len(entry) == 2 and all(map(is_single, entry)) for entry in given.values())
    if not are_pairs or len(walls) != axes:
        return walls
    # A pair is an axis's two ends, or a layout's two axes. Where both fit, a list is by layout.
    fits = len(walls) == len(layouts) and all(layouts[index].ndim == 2 for index in given)
    return walls if fits and isinstance(walls, list) else ()
