"""Turns what callers pass into what the extension takes, or says which argument is wrong. The
library itself judges the values, so these checks are only for types and sizes."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args

MAX_AXES = 5

T = TypeVar("T")


def wide(name: str, value: Any, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} = {value!r} must be an integer") from None
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        raise ValueError(f"{name} = {number} does not fit in {bits} bits")
    return number


def narrow(name: str, value: Any) -> int:
    return wide(name, value, 32)


def real(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} = {value!r} must be a number") from None


def flag(name: str, value: Any) -> bool:
    if value not in (False, True):
        raise TypeError(f"{name} = {value!r} must be True or False")
    return bool(value)


def choice(literal: Any) -> Callable[[str, Any], int]:
    """Numbers the names of a Literal, which lists them in the order of the C++ enumeration."""
    names = get_args(literal)

    def number(name: str, value: Any) -> int:
        if value not in names:
            raise ValueError(f"{name} = {value!r} must be one of {', '.join(map(repr, names))}")
        return names.index(value)

    return number


def axis_among(axes: int) -> Callable[[str, Any], int]:
    """Negative axes count from the end."""

    def number(name: str, value: Any) -> int:
        axis = narrow(name, value)
        return axis + axes if -axes <= axis < 0 else axis

    return number


def optional(convert: Callable[[str, Any], T], name: str, value: Any) -> T | None:
    return None if value is None else convert(name, value)


def each(convert: Callable[[str, Any], T], name: str, values: Any, axes: int = 1) -> tuple[T, ...]:
    """A list of axes, in which one value stands for `axes` of it, and None for the default."""
    if values is None:
        return ()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (convert(name, values),) * axes
    values = tuple(values)
    if not 1 <= len(values) <= MAX_AXES:
        raise ValueError(f"{name} = {values} must have from 1 to {MAX_AXES} entries")
    return tuple(convert(f"{name}[{index}]", value) for index, value in enumerate(values))


def instance(name: str, value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value
