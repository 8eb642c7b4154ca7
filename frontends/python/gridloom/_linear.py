"""Plans as linear maps with adjoints: what `gridloom.torch` and `gridloom.jax` have in common."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from . import _fourier, _plans
from ._arrays import LISTS, Form
from ._calls import new_like
from ._context import Context, Handle, agreeing
from ._dtypes import dtype_name
from ._errors import ArgumentError, Error, checking
from ._frameworks import FrameworkName, framework_of, gpu_of
from ._layouts import Array, Layout
from ._multipliers import Multiplier
from ._options import lists_options
from ._pairing import Pairing

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Run = Callable[[Any], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Linear:
    """Both functions take a field or a batch, leave it alone, and return a new array."""

    pairing: Pairing
    name: str
    source: Form
    target: Form
    run: Run
    run_adjoint: Run | None

    def adjoint(self) -> Linear:
        if self.run_adjoint is None:
            raise Error(
                f"{self.name} on rank {self.source.layout._rank}: it has no gradient", "unsupported"
            )
        name = f"{self.name}'s adjoint"
        return Linear(self.pairing, name, self.target, self.source, self.run_adjoint, self.run)

    def call(
        self, array: Any, origin: int = 0, previous: int = 0, derivatives: int = 0
    ) -> tuple[Any, int]:
        """Runs it once the ranks have agreed to, as in `Pairing.agree`, and returns the result and
        the call's number. They also agree on how many `derivatives` of it are being taken."""
        name = self.name
        if (fields := math.prod(array.shape[: -self.source.ndim])) != 1:
            name += f" of {fields} fields"
        if derivatives > 0:
            name += f" with {derivatives} derivative{'s' * (derivatives > 1)}"
        number = self.pairing.agree(name, partial(_check, self.source, array), origin, previous)
        return self.run(array), number

    def __repr__(self) -> str:
        return self.name


def fits(form: Form, array: Any) -> bool:
    """Whether it has the shape and the dtype of a field or a batch."""
    found = tuple(array.shape[-form.ndim :]), str(array.dtype).removeprefix("torch.")
    return found == (form.layout.shape, form.dtype)


def _check(form: Form, array: Any) -> None:
    if not fits(form, array):
        raise ValueError(
            f"the input has shape {tuple(array.shape)} and dtype {array.dtype}, but a field has "
            f"shape {form.layout.shape} and dtype {form.dtype}"
        )
    if gpu_of(array) != form._gpu:
        found, wanted = (
            "host memory" if gpu < 0 else f"the memory of GPU {gpu}"
            for gpu in (gpu_of(array), form._gpu)
        )
        raise ValueError(f"the input is in {found}, but the context is for {wanted}")


class Differentiable(Handle):
    """A plan with its adjoint. A framework fills in what is left open here."""

    _framework: FrameworkName
    """That of the arrays which its maps take."""

    _advice: str
    """For ranks whose calls differ."""

    def _before_planning(self) -> None:
        """Waits for calls that the framework has yet to make."""

    def _check_support(self, context: Context, dtype: str) -> None:
        """Raises if the framework cannot hold such arrays."""

    def _adopt(self, *forms: Form) -> None:
        """Comes after the planning, with the forms of all results."""

    def _apply(self, array: Any, call: str, multiplier: Multiplier | None = None) -> Any:
        """Runs `_linear(call, multiplier)` so that the framework records it."""
        raise NotImplementedError

    def _like(self, model: Any, values: Any) -> Any:
        """`values` with the dtype and the memory of `model`."""
        raise NotImplementedError

    def _linear(self, call: str, multiplier: Multiplier | None) -> Linear:
        raise NotImplementedError

    def _apply_each(self, arrays: Any, call: str) -> Any:
        if isinstance(arrays, LISTS):
            return [self._apply(array, call) for array in arrays]
        return self._apply(arrays, call)

    def _check(self, subject: str, context: Context, layout: Any, dtype: Any, options: Any) -> None:
        """Collective."""
        self._before_planning()
        with agreeing(context, subject):
            self._check_support(context, dtype_name(dtype))
            if options.get("symmetric_only"):
                raise ValueError("symmetric_only = True refuses new arrays, which all results are")
            if isinstance(layout, LISTS):
                raise TypeError("gradients need a plan for each layout, and not one for a list")
            for name in ("walls", "span_ghosts"):
                if options.get(name):
                    raise ValueError(
                        f"{name} = {options[name]!r} has no gradient: leave it out, and set those "
                        "ghosts with the framework's own operations"
                    )


class Transpose(Differentiable):
    @lists_options(_plans.PlanOptions, _plans.plan_options)
    def __init__(
        self,
        context: Context,
        source: Layout,
        target: Layout,
        dtype: Any = "float64",
        **options: Unpack[_plans.PlanOptions],
    ) -> None:
        """Collective. It plans both directions, and refuses `symmetric_only`."""
        self._check("Transpose", context, source, dtype, options)
        plan = _plans.Transpose(context, source, target, dtype, **options)
        given, wanted = (Form(context, layout, dtype_name(dtype)) for layout in (source, target))
        pairing = Pairing(context, self._advice)
        self._map = Linear(pairing, "Transpose", given, wanted, plan.run, plan.reversed().run)
        self._adopt(given, wanted)

    def run(self, array: Array) -> Array:
        """Transposes an array, or a list or batch of them. The result's ghosts are zero."""
        result: Array = self._apply_each(array, "run")
        return result

    def reversed(self) -> Self:
        """The plan for the way back. Not collective."""
        back = object.__new__(type(self))
        back._map = self._map.adjoint()
        back._adopt(back._map.source, back._map.target)
        return back

    def _linear(self, call: str, multiplier: Multiplier | None) -> Linear:
        return self._map


def _on_a_copy(plan: _plans.Halo | _plans.HaloSum, form: Form, field: Any) -> Any:
    copy = new_like(field, form, form)
    copy[...] = field
    plan.run(copy)
    return copy


class _Ghosts(Differentiable):
    _adds: bool

    @lists_options(_plans.HaloOptions, _plans.halo_options)
    def __init__(
        self,
        context: Context,
        layout: Layout,
        dtype: Any = "float64",
        **options: Unpack[_plans.HaloOptions],
    ) -> None:
        """Collective. It plans a `gridloom.Halo` and a `gridloom.HaloSum`, so it refuses what the
        second does: `walls`, `span_ghosts`, `symmetric_only` and a list of layouts, and booleans
        and floating-point numbers of 16 bits."""
        subject = "HaloSum" if self._adds else "Halo"
        self._check(subject, context, layout, dtype, options)
        plans = (
            _plans.Halo(context, layout, dtype, **options),
            _plans.HaloSum(context, layout, dtype, **options),
        )
        form = Form(context, layout, dtype_name(dtype))
        fill, add = (partial(_on_a_copy, plan, form) for plan in plans)
        runs = (add, fill) if self._adds else (fill, add)
        self._map = Linear(Pairing(context, self._advice), subject, form, form, *runs)
        self._adopt(form)

    def run(self, field: Array) -> Array:
        """A copy of an array, or of a list or batch of them, after the exchange."""
        result: Array = self._apply_each(field, "run")
        return result

    def _linear(self, call: str, multiplier: Multiplier | None) -> Linear:
        return self._map


class Halo(_Ghosts):
    _adds = False


class HaloSum(_Ghosts):
    _adds = True


class Fft(Differentiable):
    @lists_options(_fourier.FftOptions, _fourier.fft_options)
    def __init__(
        self,
        context: Context,
        layout: Layout,
        dtype: Any = "float64",
        **options: Unpack[_fourier.FftOptions],
    ) -> None:
        """Collective. It plans the adjoints too, and always preserves its inputs."""
        self._check("Fft", context, layout, dtype, options)
        options["preserve_input"] = True
        self._plan = plan = _fourier.Fft(context, layout, dtype, **options)
        plan.plan_adjoints()
        self._field = field = Form(context, layout, dtype_name(dtype))
        modes = plan._modes
        self._new_map = new = partial(Linear, Pairing(context, self._advice))
        forward = new("Fft.forward", field, modes, plan.forward, plan.forward_adjoint)
        backward = new("Fft.backward", modes, field, plan.backward, plan.backward_adjoint)
        self._maps = {"forward": forward, "backward": backward}
        self._products: WeakKeyDictionary[Multiplier, Any] = WeakKeyDictionary()
        self._adopt(field, modes)

    @property
    def spectrum(self) -> Layout:
        """Where `forward` leaves the modes."""
        return self._plan.spectrum

    @property
    def spectrum_dtype(self) -> Any:
        return self._plan.spectrum_dtype

    @property
    def real_axis(self) -> int | None:
        return self._plan.real_axis

    def wavenumbers(self, **options: Any) -> tuple[Any, ...]:
        """As `gridloom.Fft.wavenumbers`. They are tensors for PyTorch, and NumPy's for JAX."""
        options.setdefault("framework", self._framework)
        return self._plan.wavenumbers(**options)

    def weights(self, *, framework: FrameworkName | None = None) -> Any:
        """As `gridloom.Fft.weights`, in the framework of the wavenumbers."""
        return self._plan.weights(framework=framework or self._framework)

    def forward(self, field: Array) -> Array:
        """Transforms an array, or a list or batch of them."""
        result: Array = self._apply_each(field, "forward")
        return result

    def backward(self, modes: Array) -> Array:
        """The inverse of `forward`."""
        result: Array = self._apply_each(modes, "backward")
        return result

    def convolve(self, field: Array, multiplier: Any) -> Any:
        """`backward(multiplier * forward(field))`, for a `gridloom.Multiplier`, an array in
        `spectrum`, or a list of them, which gives a list.

        The field and a multiplier's `values` have gradients. Its terms are constants, and a
        tridiagonal solve refuses gradients and `values`. One multiplier without `values` takes no
        spectrum in memory.
        """
        if isinstance(multiplier, Multiplier) and multiplier.values is None:
            return self._apply(field, "convolve", multiplier)
        modes = self.forward(field)
        if isinstance(multiplier, LISTS):
            return [self._convolved(field, modes, one) for one in multiplier]
        return self._convolved(field, modes, multiplier)

    def _convolved(self, field: Any, modes: Any, multiplier: Any) -> Any:
        """The framework multiplies by the values, so it takes their gradient too."""
        values = multiplier
        if isinstance(multiplier, Multiplier):
            values = multiplier.values
            if multiplier._diagonals:
                if values is not None:
                    raise self._refusal("a tridiagonal solve with values has no gradient")
                return self._apply(field, "convolve", multiplier)
            if multiplier._factors or multiplier._divisor_terms:
                modes = self._apply(modes, "multiply", multiplier)
        if values is not None:
            is_complex = isinstance(values, complex) or "complex" in str(
                getattr(values, "dtype", 0)
            )
            if is_complex and "complex" not in self._plan._modes.dtype:
                raise self._refusal("the modes are real, but the multiplier is complex")
            modes = modes * self._like(modes, values)
        return self.backward(modes)

    def _refusal(self, reason: str) -> Error:
        return ArgumentError(f"Fft.convolve on rank {self._plan._rank}: {reason}")

    def _linear(self, call: str, multiplier: Multiplier | None) -> Linear:
        if multiplier is None:
            return self._maps[call]
        plan, field, new = self._plan, self._field, self._new_map
        multiply, multiply_adjoint = (partial(self._times, multiplier, c) for c in (False, True))
        if call == "multiply":
            return new("Fft.convolve", plan._modes, plan._modes, multiply, multiply_adjoint)

        def run(array: Any) -> Any:
            out = new_like(array, field, field)
            for one, result in zip(field.split(array, False), field.split(out, True), strict=True):
                plan.convolve(one, multiplier, out=result)
            return out

        def run_adjoint(array: Any) -> Any:
            return plan.forward_adjoint(multiply_adjoint(plan.backward_adjoint(array)))

        if multiplier._diagonals:
            return new("Fft.convolve with a tridiagonal solve", field, field, run, None)
        return new("Fft.convolve", field, field, run, run_adjoint)

    def _times(self, multiplier: Multiplier, conjugates: bool, modes: Any) -> Any:
        """`modes` times what the multiplier's terms come to, which is kept as long as they are."""
        form, own = self._plan._modes, framework_of(modes)
        if multiplier not in self._products:
            with checking("Fft.convolve", self._plan._rank):
                numbers = multiplier._product(form, self._plan._axes)
            self._products[multiplier] = own.upload(numbers, form._gpu)
        product = self._products[multiplier]
        result = new_like(modes, form, form)
        result[...] = modes
        result *= product.conj() if conjugates else product
        return result
