"""Turns what callers pass into what the extension takes, or says which argument is wrong. The
library itself judges the values, so these checks are only for types and sizes."""

import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar, get_args

import numpy

from . import _core
from ._errors import Error

MAX_AXES = 5

T = TypeVar("T")


def _parsed(parse: Callable[[str, str], T], name: str, text: str) -> T:
    """Makes a parser's refusal a built-in error, like those of the other checks."""
    try:
        return parse(name, text)
    except Error as why:
        raise ValueError(str(why)) from None


def wide(name: str, value: Any, bits: int = 64) -> int:
    if isinstance(value, str):
        value = _parsed(_core.parse_integer, name, value)
    elif isinstance(value, float | numpy.floating) and value.is_integer():
        value = int(value)
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} = {value!r} must be an integer") from None
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        raise ValueError(f"{name} = {number} does not fit in {bits} bits")
    return number


def narrow(name: str, value: Any) -> int:
    return wide(name, value, 32)


def size_in_bytes(name: str, value: Any) -> int:
    return _parsed(_core.parse_bytes, name, value) if isinstance(value, str) else wide(name, value)


def real(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} = {value!r} must be a number") from None


def flag(name: str, value: Any) -> bool:
    if value not in (False, True):
        raise TypeError(f"{name} = {value!r} must be True or False")
    return bool(value)


def choice(literal: Any, synonyms: Mapping[str, str] | None = None) -> Callable[[str, Any], int]:
    """Numbers the names of a Literal, which lists them in the order of the C++ enumeration."""
    names = get_args(literal)
    meanings = {name.lower(): name for name in names} | dict(synonyms or {})
    spellings = list(meanings)

    def number(name: str, value: Any) -> int:
        with suppress(Error, TypeError):
            return names.index(meanings[spellings[_core.parse_choice(name, value, spellings)]])
        raise ValueError(f"{name} = {value!r} must be one of {', '.join(map(repr, names))}")

    return number


def axis_among(axes: int) -> Callable[[str, Any], int]:
    """Negative axes count from the end."""

    def number(name: str, value: Any) -> int:
        axis = narrow(name, value)
        return axis + axes if -axes <= axis < 0 else axis

    return number


def optional(convert: Callable[[str, Any], T], name: str, value: Any) -> T | None:
    return None if value is None else convert(name, value)


def is_single(value: Any) -> bool:
    """Whether it is one value, and not a list of them."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return not is_list or getattr(value, "ndim", 1) == 0


def each(convert: Callable[[str, Any], T], name: str, values: Any, axes: int = 1) -> tuple[T, ...]:
    """A list of axes, in which one value stands for `axes` of it, and None for the default."""
    if values is None:
        return ()
    if is_single(values):
        return (convert(name, values),) * axes
    if isinstance(values, Mapping):  # Its keys would pass for the values.
        raise TypeError(f"{name} must be a sequence, not a {type(values).__name__}")
    values = tuple(values)
    if not 1 <= len(values) <= MAX_AXES:
        raise ValueError(f"{name} = {values} must have from 1 to {MAX_AXES} entries")
    return tuple(convert(f"{name}[{index}]", value) for index, value in enumerate(values))


def shape(name: str, values: Any) -> tuple[int, ...]:
    """The size of each axis, which may also be written as "64x32" or "256^3"."""
    if isinstance(values, str):
        return _parsed(_core.parse_shape, name, values)
    return each(wide, name, values)


def instance(name: str, value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value
