"""Plans that JAX can differentiate, batch and compile. They need a context for host memory.

They take the arguments of their namesakes in `gridloom`, and calls return new arrays. A gradient is
that of the sum of all ranks' losses, so all ranks take it, through the same calls. If they do
not, all get an error.

A compiled function may return before its calls have run. `jax.effects_barrier()` waits for them,
and must come before a collective call that is not from this module.
"""

from functools import partial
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


# The primitive takes an array and an origin, and gives the result and a number, as `Linear.call`.
_NUMBER = jax.core.ShapedArray((), numpy.int32)


def _results(array: Any, linear: Linear) -> list[Any]:
    if not fits(linear.source, array):
        jax.effects_barrier()
        linear.call(numpy.empty(array.shape, array.dtype))  # It says why, and tells the peers.
    target = linear.target
    shape = array.shape[: -target.ndim] + target.layout.shape
    return [jax.core.ShapedArray(shape, numpy_dtype(target.dtype)), _NUMBER]


def _run(array: Any, origin: Any, *, linear: Linear, derivatives: int) -> list[Any]:
    result, number = linear.call(numpy.asarray(array), int(origin), derivatives=derivatives)
    return [result, numpy.int32(number % 2**31)]


def _run_now(*operands: Any, **which: Any) -> list[Any]:
    jax.effects_barrier()
    return [jax.numpy.asarray(result) for result in _run(*operands, **which)]


def _run_in_order(array: Any, origin: Any, **which: Any) -> Any:
    results = _results(array, which["linear"])
    return io_callback(partial(_run, **which), results, array, origin, ordered=True)


def _bind(array: Any, origin: Any, linear: Linear) -> Any:
    return _call.bind(array, origin, linear=linear, derivatives=0)[0]


def _jvp(primals: Any, tangents: Any, *, linear: Linear, derivatives: int) -> tuple[Any, Any]:
    """JAX applies no rule on a rank whose input it takes for a constant, and nothing public can
    make it. So the call itself tells of its derivative, and fails at once if a rank has none."""
    result, number = _call.bind(*primals, linear=linear, derivatives=derivatives + 1)
    tangent, of_an_integer = tangents
    return (result, number), (_bind(ad.instantiate_zeros(tangent), number, linear), of_an_integer)


def _transpose(cotangents: Any, array: Any, origin: Any, *, linear: Linear, **_: int) -> list[Any]:
    """A cotangent that is known to be zero here need not be so on the peers, who wait for it."""
    conjugate = jax.numpy.conj(ad.instantiate_zeros(cotangents[0]))
    return [jax.numpy.conj(_bind(conjugate, origin, linear.adjoint())), None]


def _vmap(operands: Any, axes: Any, **which: Any) -> tuple[Any, tuple[int, None]]:
    array, origin = operands
    return _call.bind(jax.numpy.moveaxis(array, axes[0], 0), origin, **which), (0, None)


_call = Primitive("gridloom")
_call.multiple_results = True
_call.def_impl(_run_now)
_call.def_effectful_abstract_eval(
    lambda array, origin, *, linear, derivatives: (_results(array, linear), _ORDERED)
)
mlir.register_lowering(_call, mlir.lower_fun(_run_in_order, multiple_results=True))
ad.primitive_jvps[_call] = _jvp
ad.primitive_transposes[_call] = _transpose
batching.primitive_batchers[_call] = _vmap


class _OnArrays(_linear.Differentiable):
    _framework: FrameworkName = "numpy"
    _advice = (
        "All ranks must make the same calls, and take the same derivatives of them in the same "
        "order. JAX neither differentiates nor batches a call whose input is a constant on this "
        "rank, as a.at[...].set(b) is for an empty b: add 0 * b.sum() to such an input"
    )

    def _before_planning(self) -> None:
        jax.effects_barrier()

    def _check_support(self, context: Context, dtype: str) -> None:
        if context.gpu is not None:
            raise ValueError("gridloom.jax needs a context for host memory")
        if jax.dtypes.canonicalize_dtype(numpy_dtype(dtype)) != numpy_dtype(dtype):
            raise ValueError(f'dtype = {dtype} needs jax.config.update("jax_enable_x64", True)')

    def _apply(self, array: Any, call: str, multiplier: Multiplier | None = None) -> Any:
        return _bind(jax.numpy.asarray(array), numpy.int32(0), self._linear(call, multiplier))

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
