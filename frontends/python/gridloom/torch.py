"""Plans that PyTorch can differentiate, batch and compile. It needs PyTorch 2.10 or later.

They take the arguments of their namesakes in `gridloom`. Calls return new tensors, and on a GPU
they are enqueued in the current stream. A gradient is that of the sum of all ranks' losses, so all
ranks run `backward()`, through the same calls. If they do not, all get an error.
"""

import itertools
from typing import Any
from weakref import WeakValueDictionary

import torch  # type: ignore[import-not-found, unused-ignore]

from . import _linear, _multipliers
from ._arrays import Form
from ._errors import Error
from ._frameworks import FrameworkName, named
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


# Each rank compiles its own graph, and could drop, merge or reorder calls that the others keep. So
# a call returns a token, which the next one takes. It is the call's number, in host memory.


def _run(
    array: torch.Tensor,
    origin: torch.Tensor | None,
    previous: torch.Tensor | None,
    after: torch.Tensor | None,
    plan: str,
    call: str,
    multiplier: str,
    is_adjoint: bool,
) -> tuple[torch.Tensor, torch.Tensor]:
    """It takes the tokens of the call that it is a derivative of, of the context's last call in
    this graph, and of the last call of any context there."""
    numbers = (0 if token is None else int(token) for token in (origin, previous))
    result, number = _find(plan, call, multiplier, is_adjoint).call(array.detach(), *numbers)
    # The result may be a view of a flat buffer, which autograd would not let callers write.
    return result.detach(), torch.tensor(number, device="cpu")


def _fake(array: Any, origin: Any, previous: Any, after: Any, *which: Any) -> tuple[Any, Any]:
    """It checks nothing, so that the real call refuses a wrong tensor and tells the peers."""
    target, own = _find(*which).target, named("torch")
    batch = tuple(array.shape[: -target.ndim])
    result = target.new_batch(own, batch) if batch else target.new(own)
    return result.detach(), torch.empty((), dtype=torch.int64, device="cpu")


def _use(token: torch.Tensor) -> None:
    """Its effect keeps a call whose result is unused. Inductor does not keep effects in order."""


# A rank that replayed a CUDA graph while another recorded one would miss their agreement.
_operator = torch.library.custom_op(
    "gridloom::call", _run, mutates_args=(), tags=[torch.Tag.cudagraph_unsafe]
)
_operator.register_fake(_fake)
_keep = torch.library.custom_op("gridloom::keep", _use, mutates_args=())
_keep.register_fake(_use)
_keep.register_effect(torch.library.EffectType.ORDERED)

# Each tracing of a graph, forward and backward, has its own stand-in for this tensor, on which its
# last tokens are noted. Writing the tensor itself would fail autograd's check of saved tensors.
_GRAPH = torch.empty((), device="cpu")


class _Call(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """The operator's rules, with those for forward mode and `torch.func`, which it cannot hold."""

    @staticmethod
    def forward(array: Any, graph: Any, origin: Any, *which: Any) -> Any:
        if type(graph) is torch.Tensor:
            return _operator(array, origin, None, None, *which)
        last, context = vars(graph).setdefault("last_tokens", {}), id(_find(*which).pairing.context)
        result, token = _operator(array, origin, last.get(context), last.get("any"), *which)
        last[context] = last["any"] = token
        _keep(token)
        return result, token

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], outputs: tuple[Any, Any]) -> None:
        _, ctx.graph, _, *ctx.which = inputs
        ctx.token = outputs[1]
        ctx.kept_alive = _find(*ctx.which), _by_key[ctx.which[0]]

    @staticmethod
    def backward(ctx: Any, gradient: Any, _: Any) -> tuple[Any, ...]:
        *which, is_adjoint = ctx.which
        return _Call.apply(gradient, ctx.graph, ctx.token, *which, not is_adjoint)[0], *[None] * 6

    @staticmethod
    def jvp(ctx: Any, tangent: Any, *_: Any) -> tuple[Any, None]:
        return _Call.apply(tangent, ctx.graph, ctx.token, *ctx.which)[0], None

    @staticmethod
    def vmap(info: Any, axes: tuple[Any, ...], array: Any, *others: Any) -> tuple[Any, Any]:
        return _Call.apply(array.movedim(axes[0], 0), *others), (0, None)


def _record(array: Any, graph: Any, plan: str, call: str, multiplier: str) -> Any:
    return _Call.apply(array, graph, None, plan, call, multiplier, False)[0]


torch.compiler.allow_in_graph(_record)


class _OnTensors(_linear.Differentiable):
    _framework: FrameworkName = "torch"
    _advice = (
        "All ranks must make the same calls, and run backward() through the same ones in the same "
        "order. Autograd leaves out a call whose result this rank's loss does not use, or whose "
        "input needs no gradient here: add 0 * result.sum() to such a loss, and 0 * variable.sum() "
        "to such an input"
    )

    def _adopt(self, *forms: Form) -> None:
        # Ranks and runs share the compiler's cache, which knows a result only by the graph's text.
        results = [(form.dtype, form.layout.shape, form.layout.strides) for form in forms]
        self._key = f"{type(self).__name__} {next(_serials)} {results}"
        _by_key[self._key] = self

    def _apply(self, array: Any, call: str, multiplier: Multiplier | None = None) -> Any:
        terms = "" if multiplier is None else multiplier._key
        return _record(array, _GRAPH, self._key, call, terms)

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
