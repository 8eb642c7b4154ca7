"""Plans that PyTorch can differentiate, batch and compile. It needs PyTorch 2.10 or later.

They take the arguments of their namesakes in `gridloom`. Calls return new tensors, and on a GPU
they are enqueued in the current stream. A gradient is that of the sum of all ranks' losses, so all
ranks run `backward()`, through the same calls.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import torch  # type: ignore[import-not-found, unused-ignore]

from . import _linear, _multipliers
from ._arrays import Form
from ._errors import Error
from ._frameworks import FrameworkName, named
from ._inductor import keep_order
from ._multipliers import Multiplier

__all__ = ["Fft", "Halo", "HaloSum", "Transpose"]

# An operator takes no objects, so it finds the living plans by their keys.
_by_key: WeakValueDictionary[str, "_OnTensors"] = WeakValueDictionary()
_serials = itertools.count()


def _find(plan: str, call: str, multiplier: str, is_adjoint: bool) -> _linear.Linear:
    owner, terms = _by_key.get(plan), _multipliers.by_key.get(multiplier)
    if owner is None or (multiplier and terms is None):
        raise Error(
            "gridloom.torch: a compiled graph needs a plan or a Multiplier that is gone: keep it "
            "until backward() has run",
            "invalid_state",
        )
    linear = owner._linear(call, terms)
    return linear.adjoint() if is_adjoint else linear


def _run(
    array: torch.Tensor, plan: str, call: str, multiplier: str, is_adjoint: bool
) -> torch.Tensor:
    # The result may be a view of a flat buffer, which autograd would not let callers write.
    return _find(plan, call, multiplier, is_adjoint).run(array.detach()).detach()


def _fake(array: Any, *which: Any) -> Any:
    """It checks nothing, so that the real call refuses a wrong tensor and tells the peers."""
    keep_order(torch.ops.gridloom.call.default, torch.library.EffectType.ORDERED)
    target, own = _find(*which).target, named("torch")
    batch = tuple(array.shape[: -target.ndim])
    return (target.new_batch(own, batch) if batch else target.new(own)).detach()


def _remember(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.which = inputs[1:]
    ctx.kept_alive = _find(*ctx.which), _by_key[inputs[1]]


def _backward(apply: Callable[..., Any], ctx: Any, gradient: Any) -> tuple[Any, ...]:
    *which, is_adjoint = ctx.which
    return apply(gradient, *which, not is_adjoint), None, None, None, None


def _vmap(
    apply: Callable[..., Any], info: Any, axes: tuple[Any, ...], array: Any, *which: Any
) -> tuple[Any, int]:
    return apply(array.movedim(axes[0], 0), *which), 0


def _apply_eagerly(array: Any, *which: Any) -> Any:
    return _Eager.apply(array, *which)


_operator = torch.library.custom_op("gridloom::call", _run, mutates_args=())
_operator.register_fake(_fake)
_operator.register_autograd(partial(_backward, _operator), setup_context=_remember)
_operator.register_vmap(partial(_vmap, _operator))
# Each rank compiles its own graph. Pure calls could be dropped, merged or reordered in only some.
_operator.register_effect(torch.library.EffectType.ORDERED)
# The node that carries an effect has no rule for lazily conjugated or negated tensors, and Inductor
# drops a copy that would resolve them. So it must pass them on to the operator, which does.
torch.ops.higher_order.with_effects.fallthrough(torch.DispatchKey.Conjugate)
torch.ops.higher_order.with_effects.fallthrough(torch.DispatchKey.Negative)


class _Eager(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Adds forward mode and `torch.func`, for which an operator cannot have rules."""

    forward = staticmethod(lambda *arguments: _operator(*arguments))
    setup_context = staticmethod(_remember)
    backward = staticmethod(partial(_backward, _apply_eagerly))
    vmap = staticmethod(partial(_vmap, _apply_eagerly))

    @staticmethod
    def jvp(ctx: Any, tangent: Any, *_: None) -> Any:
        return _apply_eagerly(tangent, *ctx.which)


class _OnTensors(_linear.Differentiable):
    _framework: FrameworkName = "torch"

    def _adopt(self, *forms: Form) -> None:
        # Ranks and runs share the compiler's cache, which knows a result only by the graph's text.
        results = [(form.dtype, form.layout.shape, form.layout.strides) for form in forms]
        self._key = f"{type(self).__name__} {next(_serials)} {results}"
        _by_key[self._key] = self

    def _apply(self, array: Any, call: str, multiplier: Multiplier | None = None) -> Any:
        apply = _operator if torch.compiler.is_compiling() else _apply_eagerly
        return apply(array, self._key, call, "" if multiplier is None else multiplier._key, False)

    def _like(self, model: Any, values: Any) -> Any:
        return torch.as_tensor(values, dtype=model.dtype, device=model.device)


class Fft(_OnTensors, _linear.Fft):
    """`gridloom.Fft`, with gradients for fields, modes and the values of a multiplier."""


class Transpose(_OnTensors, _linear.Transpose):
    """`gridloom.Transpose`, with gradients."""


class Halo(_OnTensors, _linear.Halo):
    """`gridloom.Halo` on a copy of the field, with gradients."""


class HaloSum(_OnTensors, _linear.HaloSum):
    """`gridloom.HaloSum` on a copy of the field, with gradients."""
