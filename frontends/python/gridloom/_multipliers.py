"""What `Fft.convolve` multiplies the modes by."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy

from . import _core
from ._arguments import axis_among
from ._arrays import LISTS, Form
from ._errors import ArgumentError
from ._frameworks import PyTorch, framework_of

Numbers = numpy.ndarray[Any, Any]

# An operator of PyTorch takes no objects, so it finds the living multipliers by their keys.
by_key: WeakValueDictionary[str, Multiplier] = WeakValueDictionary()
_serials = itertools.count()


def _copied(name: str, array: Any) -> Numbers:
    own = framework_of(array)
    if isinstance(own, PyTorch) and own.has_derivative(array):
        raise ArgumentError(
            f"Multiplier: {name} requires grad or has a tangent, but only values can have a "
            "gradient: detach it, or make it a part of values"
        )
    numbers = numpy.array(own.download(array))
    if numbers.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {numbers.dtype}")
    return numbers


def _copied_list(name: str, arrays: Any) -> list[Numbers | None]:
    if not isinstance(arrays, LISTS):
        raise TypeError(f"{name} must be a list of arrays, not a {type(arrays).__name__}")
    return [None if a is None else _copied(f"{name}[{i}]", a) for i, a in enumerate(arrays)]


def _axis_values(numbers: Numbers) -> _core.AxisValues:
    is_complex = numbers.dtype.kind == "c"
    is_single = numbers.dtype in (numpy.float32, numpy.complex64)
    real_bytes = 4 if is_single else 8
    dtype = f"c{2 * real_bytes}" if is_complex else f"f{real_bytes}"
    return _core.AxisValues(numbers.astype(dtype).tobytes(), real_bytes, is_complex)


class Multiplier:
    """`values` times the product of `factors`, over the sum of `divisor_terms`. It is 0 where that
    sum is 0."""

    def __init__(
        self,
        values: Any = None,
        *,
        factors: Sequence[Any] = (),
        divisor_terms: Sequence[Any] = (),
        tridiagonal: tuple[int, Any, Any, Any] | None = None,
    ) -> None:
        """`values` is an array in the FFT's spectrum, which each call reads anew.

        Each factor and term is a number, or an array that varies along one axis and is shaped as
        `Fft.wavenumbers` are. It holds this rank's modes along that axis or, if the spectrum has
        no ghosts there, all of them.

        `tridiagonal` is `(axis, below, centre, above)`, for an axis that is not transformed. In
        place of dividing, the call then solves with that matrix, plus the sum on its diagonal. The
        diagonals have the axis's global length. Where the last pivot vanishes to rounding, the
        last unknown is 0.

        These three are copied here, which waits for a GPU: keep a Multiplier for many calls.
        """
        self.values = values
        self._factors = _copied_list("factors", factors)
        self._divisor_terms = _copied_list("divisor_terms", divisor_terms)
        self._axis, self._diagonals = _checked_matrix(tridiagonal)
        self._converted: WeakKeyDictionary[Form, _core.Multiplier] = WeakKeyDictionary()
        self._key = f"Multiplier {next(_serials)}"
        by_key[self._key] = self

    def _lines(self, modes: Form, transformed: Sequence[int]) -> list[list[Numbers | None]]:
        """The factors and the divisor terms, each by axis."""
        terms = _TermSorter(modes, transformed)
        return [
            terms.by_axis("factors", self._factors, numpy.multiply),
            terms.by_axis("divisor_terms", self._divisor_terms, numpy.add),
        ]

    def _for_modes(self, modes: Form, transformed: Sequence[int]) -> _core.Multiplier:
        if modes not in self._converted:
            factors, divisor_terms = (
                [None if line is None else _axis_values(line) for line in lines]
                for lines in self._lines(modes, transformed)
            )
            axis = None if self._axis is None else axis_among(modes.ndim)("axis", self._axis)
            self._converted[modes] = _core.Multiplier(factors, divisor_terms, axis, self._diagonals)
        return self._converted[modes]

    def _product(self, modes: Form, transformed: Sequence[int]) -> Numbers:
        """The product of the factors over the sum of the terms, as an array in the spectrum."""
        spectrum = modes.layout

        def owned(axis: int, line: Numbers) -> Numbers:
            part = line[spectrum.box.slices[axis]] if line.size == spectrum.extents[axis] else line
            return part.reshape(part.size, *[1] * (spectrum.ndim - axis - 1))

        factors, divisor_terms = (
            [owned(axis, line) for axis, line in enumerate(lines) if line is not None]
            for lines in self._lines(modes, transformed)
        )
        divisor = sum(divisor_terms) if divisor_terms else 1
        quotient = math.prod(factors) / numpy.where(divisor == 0, numpy.inf, divisor)
        if numpy.iscomplexobj(quotient) and "complex" not in modes.dtype:
            raise ValueError("the modes are real, but the multiplier is complex")
        product = numpy.zeros(spectrum.shape, modes.dtype)
        product[spectrum.owned] = quotient
        return product


def _checked_matrix(tridiagonal: Any) -> tuple[Any, list[_core.AxisValues]]:
    if tridiagonal is None:
        return None, []
    if not isinstance(tridiagonal, LISTS) or len(tridiagonal) != 4:
        raise TypeError("tridiagonal must be (axis, below, centre, above)")
    axis, *given = tridiagonal
    diagonals = []
    for name, array in zip(("below", "centre", "above"), given, strict=True):
        numbers = _copied(name, array)
        if numbers.size != max(numbers.shape, default=1):
            raise ValueError(f"{name} has shape {numbers.shape}, but must vary along one axis")
        diagonals.append(_axis_values(numbers))
    return axis, diagonals


def as_multiplier(given: Any) -> Multiplier:
    if isinstance(given, Multiplier):
        return given
    return Multiplier(factors=[given]) if numpy.isscalar(given) else Multiplier(given)


class _TermSorter:
    """Makes one line of numbers for each axis from a list of arrays that broadcast."""

    def __init__(self, modes: Form, transformed: Sequence[int]) -> None:
        self._spectrum = modes.layout
        # A single number is a rank's only mode along some axis, or else stands for all of one.
        others = [a for a in range(modes.ndim) if a not in transformed]
        thin = [a for a in (*transformed, *others) if self._spectrum.shape[a] == 1]
        self._axis_of_scalars = transformed[0]
        self._axis_of_singles = (*thin, transformed[0])[0]

    def by_axis(
        self, name: str, terms: Sequence[Numbers | None], combine: numpy.ufunc
    ) -> list[Numbers | None]:
        spectrum = self._spectrum
        flat = sum(term is not None and term.ndim == 1 for term in terms)
        if flat > 1 and spectrum.ndim > 1:
            raise ValueError(
                f"{name} has {flat} arrays of one dimension, which would all lie along the last "
                "axis: give each the shape that Fft.wavenumbers has for its axis"
            )
        along: list[list[Numbers]] = [[] for _ in range(spectrum.ndim)]
        for index, term in enumerate(terms):
            if term is not None:
                along[self._axis_of(f"{name}[{index}]", term)].append(term.reshape(-1))
        return [self._line(a, lines, combine) if lines else None for a, lines in enumerate(along)]

    def _axis_of(self, name: str, term: Numbers) -> int:
        spectrum = self._spectrum
        first = spectrum.ndim - term.ndim
        varying = [first + a for a, n in enumerate(term.shape) if n != 1]
        if first < 0 or len(varying) > 1:
            raise ValueError(
                f"{name} has shape {term.shape}, but must vary along only one of the spectrum's "
                f"{spectrum.ndim} axes: pass any other array as values"
            )
        if not varying:
            return self._axis_of_singles if term.ndim > 0 else self._axis_of_scalars
        axis = varying[0]
        # With ghosts, a rank's own modes could be taken for all of them.
        may_be_all = spectrum.halo[axis] == 0 and term.size == spectrum.extents[axis]
        if term.size != spectrum.shape[axis] and not may_be_all:
            raise ValueError(
                f"{name} has shape {term.shape}, but along axis {axis} this rank's spectrum has "
                f"{spectrum.shape[axis]} modes of {spectrum.extents[axis]}"
            )
        return axis

    def _line(self, axis: int, lines: list[Numbers], combine: numpy.ufunc) -> Numbers:
        """For all modes of the axis if each of `lines` is, and otherwise for this rank's."""
        spectrum = self._spectrum
        stored = spectrum.shape[axis]
        is_own = any(line.size == stored for line in lines)
        count = spectrum.box.shape[axis] if is_own else spectrum.extents[axis]
        result = numpy.full(count, combine.identity, float)
        for line in lines:
            part = spectrum.owned[axis] if line.size == stored else spectrum.box.slices[axis]
            result = combine(result, line[part] if is_own and line.size != 1 else line)
        return result
