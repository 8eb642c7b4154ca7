"""Fourier, cosine and sine transforms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, get_args

import numpy

from . import _core
from ._arguments import axis_among, choice, each, flag, is_single, narrow, optional, real, wide
from ._arrays import LISTS, Form
from ._calls import (
    BACKWARD,
    BACKWARD_ADJOINT,
    CONVOLVE,
    FORWARD,
    FORWARD_ADJOINT,
    START_BACKWARD,
    START_FORWARD,
    Caller,
    export,
)
from ._context import Context, Workspace, agreeing, core_workspace
from ._dtypes import dtype_name, like_dtype
from ._errors import checking
from ._frameworks import Framework, FrameworkName, choose_framework
from ._layouts import Array, Layout, Storage, core_layout, layout_options, wrap_layout
from ._multipliers import Multiplier, as_multiplier
from ._options import converts, lists_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Basis = Literal["fourier", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"]
Norm = Literal["backward", "forward", "symmetric", "none", "ortho"]
Strategy = Literal["auto", "fused", "staged"]
Nyquist = Literal["keep", "zero"]

_NUMERALS = {"": 2, "i": 1, "ii": 2, "iii": 3, "iv": 4}  # SciPy's default type is 2.
_basis = choice(
    Basis,
    {"fft": "fourier", "dft": "fourier"}
    | {kind + numeral: f"{kind}{n}" for kind in ("dct", "dst") for numeral, n in _NUMERALS.items()},
)
_norm = choice(Norm, {"orthonormal": "ortho"})

_COMPLEX_OF = {
    "float32": "complex64",
    "float64": "complex128",
    "complex64": "complex64",
    "complex128": "complex128",
}


class FftOptions(TypedDict, total=False):
    """The options of an FFT.

    axes
        The axes to transform. The default is all of them.
    bases
        "fourier", or scipy.fft's "dct1" to "dct4" and "dst1" to "dst4". Give one for all the
        transformed axes, or one for each global axis, or, where `axes` leaves some out, one for
        each of `axes`.
    modes
        By global axis, the cells of the grid whose spectrum this is, from 1 to the field's extent.
        `forward` drops the other modes, and `backward` takes them as 0. So it is with the Nyquist
        mode of an even number below the extent.
    real_axis
        The axis that a real transform halves. The default is the fastest Fourier axis in memory.
        "auto" takes whichever needs the fewest exchanges.
    norm
        "backward" or None, "forward" and "ortho" are those of scipy.fft. "symmetric" divides both
        directions by the root of the product of the logical lengths, and "none" divides neither.
    transposed
        False splits the spectrum among the ranks as the field is split.
    whole_axis
        Keeps this axis of the spectrum whole on each rank.
    spectrum
        The spectrum's very layout, with the real axis halved.
    storage
        The spectrum's order, halo and padding. An order of "auto" can save a pass over it.
    preserve_input
        False lets a call overwrite its input.
    reproducible
        On the host, gives the same bits for every number of ranks and every process grid.
    strategy
        How transforms and exchanges are put together: "auto", "fused" or "staged".
    workspace
        Takes the place of the context's workspace.
    fields
        How many fields of one call, at most 16, share their signals and messages.
    """

    axes: int | Sequence[int] | None
    bases: Basis | Sequence[Basis]
    modes: int | Sequence[int] | None
    real_axis: int | Literal["auto"]
    norm: Norm | None
    transposed: bool
    whole_axis: int
    spectrum: Layout
    storage: Storage
    preserve_input: bool
    reproducible: bool
    strategy: Strategy
    workspace: Workspace | None
    fields: int


class FftInfo(NamedTuple):
    """What an FFT does on this rank."""

    exchanges: int
    fused_exchanges: int
    sent_bytes: int
    workspace_bytes: int
    staging_bytes: int


def _bases_by_axis(bases: Any, axes: tuple[int, ...], count: int) -> tuple[int, ...]:
    transformed = axes or range(count)
    given = each(_basis, "bases", bases, len(transformed))
    if len(given) == count and not is_single(bases):
        return given
    if len(given) != len(transformed):
        wanted = f"{len(axes)}, one for each of axes, or " if 0 < len(axes) < count else ""
        raise ValueError(
            f"bases has {len(given)} entries, but must have {wanted}{count}, one for each axis"
        )
    by_axis = dict(zip(transformed, given, strict=True))
    return tuple(by_axis.get(axis, _basis("bases", "fourier")) for axis in range(count))


@converts(FftOptions)
def fft_options(
    count: int,
    dtype: str,
    *,
    axes: Any = None,
    bases: Any = "fourier",
    modes: Any = None,
    real_axis: Any = None,
    norm: Any = "backward",
    transposed: Any = True,
    whole_axis: Any = None,
    spectrum: Any = None,
    storage: Any = None,
    preserve_input: Any = True,
    reproducible: Any = False,
    strategy: Any = "auto",
    workspace: Any = None,
    fields: Any = 1,
) -> tuple[_core.FftOptions, str]:
    """Also gives the dtype of the modes, which is the field's if no axis is Fourier's."""
    if dtype not in _COMPLEX_OF:
        raise TypeError(f"dtype = {dtype} must be one of {', '.join(_COMPLEX_OF)}")
    axis = axis_among(count)
    axes = each(axis, "axes", axes)
    bases = _bases_by_axis(bases, axes, count)
    used = {get_args(Basis)[basis] for a, basis in enumerate(bases) if a in axes or not axes}
    # Arithmetic on arrays of mixed orders gives C order, which `backward` should be able to take.
    unsaid = {"order": "C" if spectrum is None else "auto"}
    is_automatic = isinstance(real_axis, str) and real_axis == "auto"
    options = _core.fft_options(
        axes,
        bases,
        each(wide, "modes", modes, count),
        _core.automatic_axis if is_automatic else optional(axis, "real_axis", real_axis),
        _norm("norm", norm),
        flag("transposed", transposed),
        optional(axis, "whole_axis", whole_axis),
        optional(core_layout, "spectrum", spectrum),
        layout_options(count, **{**unsaid, **(storage or {})}),
        flag("preserve_input", preserve_input),
        flag("reproducible", reproducible),
        choice(Strategy)("strategy", strategy),
        optional(core_workspace, "workspace", workspace),
        narrow("fields", fields),
    )
    return options, dtype if used and "fourier" not in used else _COMPLEX_OF[dtype]


class Fft(Caller):
    """Transforms with NumPy's conventions: a real field in C order as `numpy.fft.rfftn` does, and a
    complex one as `numpy.fft.fftn`. It writes owned cells only."""

    @lists_options(FftOptions, fft_options)
    def __init__(
        self,
        context: Context,
        layout: Layout,
        dtype: Any = "float64",
        **options: Unpack[FftOptions],
    ) -> None:
        """Collective. `layout` and `dtype` are the field's."""
        with agreeing(context, "Fft") as shared:
            name = shared.dtype = dtype_name(dtype)
            field = core_layout("layout", layout)
            converted, modes = fft_options(layout.ndim, name, **options)
        self._core: _core.Fft = _core.fft(context._core, field, name, modes, converted)
        spectrum = wrap_layout(self._core.spectrum(), layout._ranks)
        self._modes = Form(context, spectrum, modes)
        real_dtype = str(numpy.finfo(modes).dtype)
        # Those of a multiplier's values, by whether they are complex.
        self._values = [Form(context, spectrum, d) for d in (real_dtype, _COMPLEX_OF[real_dtype])]
        transformed = each(axis_among(layout.ndim), "axes", options.get("axes"))
        self._axes = transformed or tuple(range(layout.ndim))
        self._given_dtype = dtype
        overwrites = options.get("preserve_input") not in (None, True)
        super().__init__(context, self._core, Form(context, layout, name), self._modes, overwrites)

    @property
    def spectrum(self) -> Layout:
        """Where `forward` leaves the modes. Its axes are the field's."""
        return self._modes.layout

    @property
    def spectrum_dtype(self) -> Any:
        """The dtype of the modes: PyTorch's if the field's was, and otherwise NumPy's."""
        return like_dtype(self._given_dtype, self._modes.dtype)

    @property
    def real_axis(self) -> int | None:
        """The axis that is halved to `n // 2 + 1` modes, if there is one."""
        return self._core.real_axis()

    @property
    def info(self) -> FftInfo:
        return FftInfo(*self._core.info())

    def describe(self) -> str:
        """The steps of a forward transform on this rank, a line for each."""
        return self._core.describe()

    def forward(self, field: Array, out: Any = None) -> Array:
        """Transforms an array, or a list or batch of them, and returns `out`. Without that it makes
        an ordinary array of the input's framework. On a GPU it only enqueues, in the current
        stream."""
        result: Array = self._call(FORWARD, field, out)
        return result

    def backward(self, modes: Array, out: Any = None) -> Array:
        """The inverse of `forward`. Modes that are not Hermitian give NumPy's result."""
        result: Array = self._call(BACKWARD, modes, out)
        return result

    def start_forward(self, field: Array, out: Any = None) -> Array:
        """Begins what `forward` does. Until `finish`, do not write the input, and do not touch the
        owned cells of the result. The plan keeps both alive."""
        result: Array = self._call(START_FORWARD, field, out)
        return result

    def start_backward(self, modes: Array, out: Any = None) -> Array:
        """The same for `backward`."""
        result: Array = self._call(START_BACKWARD, modes, out)
        return result

    def convolve(self, field: Array, multiplier: Any, out: Any = None) -> Any:
        """`backward(multiplier * forward(field))`, without a spectrum in memory.

        `multiplier` is a `Multiplier`, or an array in `spectrum`, real or complex. A list of them
        shares one forward transform, and gives a list. The first call with one multiplier, with
        several, or with a tridiagonal matrix along an axis plans as a constructor does.
        """
        listed = self._begin_convolution(multiplier)
        capsules: list[Any] = []

        def admit_multipliers(leader: Framework, stream: int) -> list[Any]:
            arrays = []
            for given in listed:
                one = as_multiplier(given)
                terms = one._for_modes(self._modes, self._axes)
                if one.values is None:
                    self._core.add_multiplier(terms, None, None, 0, False)
                    continue
                is_complex = "complex" in str(getattr(one.values, "dtype", ""))
                form = self._values[is_complex]
                arrays.append(form.converted(one.values, leader))
                capsules.extend(export(arrays[-1:], leader, stream))
                real_bytes = numpy.dtype(self._values[False].dtype).itemsize
                self._core.add_multiplier(terms, form._core, capsules[-1], real_bytes, is_complex)
            return arrays

        fields = [field] * len(listed) if listed is multiplier else field
        return self._call_any(CONVOLVE, fields, out, admit_multipliers)

    def plan_convolve(self, multiplier: Any) -> None:
        """Collective. Does at once the planning that the first such `convolve` would do."""
        self._core.plan_convolution(self._context, len(self._begin_convolution(multiplier)))

    def _begin_convolution(self, multiplier: Any) -> Sequence[Any]:
        """Returns the list of multipliers. It refuses nothing, which is left to the call."""
        listed = multiplier if isinstance(multiplier, LISTS) else [multiplier]
        axis = None
        with suppress(TypeError, ValueError):
            if listed and isinstance(listed[0], Multiplier):
                axis = optional(axis_among(self.spectrum.ndim), "axis", listed[0]._axis)
        self._core.begin_convolution(axis)
        return listed

    def forward_adjoint(self, modes: Array, out: Any = None) -> Array:
        """Takes a gradient from the output of `forward` to its input. The inner product is the real
        part of that of the stored values. The first adjoint plans as a constructor does."""
        result: Array = self._call(FORWARD_ADJOINT, modes, out)
        return result

    def backward_adjoint(self, field: Array, out: Any = None) -> Array:
        """The same for `backward`."""
        result: Array = self._call(BACKWARD_ADJOINT, field, out)
        return result

    def plan_adjoints(self) -> None:
        """Collective. Does at once the planning that the first adjoint would do."""
        self._core.plan_adjoints(self._context)

    def wavenumbers(
        self,
        *,
        lengths: float | Sequence[float] | None = None,
        nyquist: Nyquist = "keep",
        framework: FrameworkName | None = None,
    ) -> tuple[Any, ...]:
        """For each axis, an array that broadcasts against this rank's spectrum, in its precision.

        It holds each mode's periods in the domain: 0, 1, ..., -2, -1, and none negative along the
        real axis. Cosines and sines count half periods. With the domain's `lengths`, it holds
        radians per unit length. `nyquist="zero"` clears mode n / 2 of even Fourier axes, as odd
        derivatives need. Ghosts, and axes that are not transformed, have zeros. The framework is
        chosen as by `zeros`.
        """
        axes = self.spectrum.ndim
        with checking("Fft.wavenumbers", self._rank):
            chosen = choose_framework(framework, self._given_dtype, self._gpu)
            rule = choice(Nyquist)("nyquist", nyquist)
            along = each(real, "lengths", lengths, axes) or (None,) * axes
            if len(along) != axes:
                raise ValueError(f"lengths = {along} must have {axes} entries, one for each axis")
        lines = self._lines(lambda axis: self._core.wavenumbers(axis, along[axis], rule))
        return tuple(chosen.upload(line, self._gpu) for line in lines)

    def weights(self, *, framework: FrameworkName | None = None) -> Any:
        """What each mode counts for in a sum of squares, as an array that broadcasts against this
        rank's spectrum. Most modes along the real axis count twice, and ghosts not at all."""
        with checking("Fft.weights", self._rank):
            chosen = choose_framework(framework, self._given_dtype, self._gpu)
        lines = self._lines(self._core.weights)
        product = numpy.ones((1,) * len(lines), lines[0].dtype)
        for line in lines:
            if (line != 1).any():
                product = product * line
        return chosen.upload(product, self._gpu)

    def _lines(self, values_along: Callable[[int], list[float]]) -> Sequence[Any]:
        """For each axis, the values of its owned modes between zeros, shaped to broadcast."""
        spectrum = self.spectrum
        lines = [numpy.zeros(n, numpy.finfo(self._modes.dtype).dtype) for n in spectrum.shape]
        for axis, line in enumerate(lines):
            values = values_along(axis)
            line[spectrum.owned[axis]] = values
        return numpy.meshgrid(*lines, indexing="ij", sparse=True)
