"""Plans that JAX can differentiate, batch and compile. They need a context for host memory.

They take the arguments of their namesakes in `gridloom`, and calls return new arrays. A gradient is
that of the sum of all ranks' losses, so all ranks take it, through the same calls.

A compiled function may return before its calls have run. `jax.effects_barrier()` waits for them,
and must come before a collective call that is not from this module.
"""

from typing import Any

import jax  # type: ignore[import-not-found, unused-ignore]
import numpy
from jax.experimental import io_callback  # type: ignore[import-not-found, unused-ignore]
from jax.extend.core import Primitive  # type: ignore[import-not-found, unused-ignore]
from jax.interpreters import ad, batching, mlir  # type: ignore[import-not-found, unused-ignore]

from . import _linear
from ._context import Context
from ._dtypes import numpy_dtype
from ._frameworks import FrameworkName
from ._linear import Linear, fits
from ._multipliers import Multiplier

__all__ = ["Fft", "Halo", "HaloSum", "Transpose"]

# That of ordered callbacks. Without it, a rank whose result is empty or unused skips the call.
_ORDERED = jax.make_jaxpr(lambda: io_callback(lambda: None, None, ordered=True))().effects


def _result(array: Any, linear: Linear) -> Any:
    if not fits(linear.source, array):
        jax.effects_barrier()
        linear.run(numpy.empty(array.shape, array.dtype))  # It says why, and tells the peers.
    target = linear.target
    shape = array.shape[: -target.ndim] + target.layout.shape
    return jax.core.ShapedArray(shape, numpy_dtype(target.dtype))


def _run_now(array: Any, *, linear: Linear) -> Any:
    jax.effects_barrier()
    return jax.numpy.asarray(linear.run(numpy.asarray(array)))


def _run_in_order(array: Any, *, linear: Linear) -> Any:
    def run(values: Any) -> Any:
        return linear.run(numpy.asarray(values))

    return io_callback(run, _result(array, linear), array, ordered=True)


def _transpose(cotangent: Any, array: Any, *, linear: Linear) -> list[Any]:
    """A cotangent that is known to be zero here need not be so on the peers, who wait for it."""
    conjugate = jax.numpy.conj(ad.instantiate_zeros(cotangent))
    return [jax.numpy.conj(_call.bind(conjugate, linear=linear.adjoint()))]


def _vmap(arrays: tuple[Any], axes: tuple[int], *, linear: Linear) -> tuple[Any, int]:
    return _call.bind(jax.numpy.moveaxis(arrays[0], axes[0], 0), linear=linear), 0


_call = Primitive("gridloom")
_call.def_impl(_run_now)
_call.def_effectful_abstract_eval(lambda array, *, linear: (_result(array, linear), _ORDERED))
mlir.register_lowering(_call, mlir.lower_fun(_run_in_order, multiple_results=False))
ad.defjvp(_call, lambda tangent, _, *, linear: _call.bind(tangent, linear=linear))
ad.primitive_transposes[_call] = _transpose
batching.primitive_batchers[_call] = _vmap


class _OnArrays(_linear.Differentiable):
    _framework: FrameworkName = "numpy"

    def _before_planning(self) -> None:
        jax.effects_barrier()

    def _check_support(self, context: Context, dtype: str) -> None:
        if context.gpu is not None:
            raise ValueError("gridloom.jax needs a context for host memory")
        if jax.dtypes.canonicalize_dtype(numpy_dtype(dtype)) != numpy_dtype(dtype):
            raise ValueError(f'dtype = {dtype} needs jax.config.update("jax_enable_x64", True)')

    def _apply(self, array: Any, call: str, multiplier: Multiplier | None = None) -> Any:
        return _call.bind(jax.numpy.asarray(array), linear=self._linear(call, multiplier))

    def _like(self, model: Any, values: Any) -> Any:
        return jax.numpy.asarray(values, model.dtype)


class Fft(_OnArrays, _linear.Fft):
    """`gridloom.Fft`, with gradients for fields, modes and the values of a multiplier."""


class Transpose(_OnArrays, _linear.Transpose):
    """`gridloom.Transpose`, with gradients."""


class Halo(_OnArrays, _linear.Halo):
    """`gridloom.Halo` on a copy of the field, with gradients."""


class HaloSum(_OnArrays, _linear.HaloSum):
    """`gridloom.HaloSum` on a copy of the field, with gradients."""
