"""Has Inductor keep the order of an operator that has an ordered effect.

In PyTorch 2.10 it files such a dependency under the name of a buffer, and looks for it under that
of an operation. It then reorders calls to save memory, and differently on each rank. No public
interface reaches this, so it is the only place that uses PyTorch's private modules.
"""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def keep_order(operator: Any, effect: Any) -> None:
    """It imports Inductor, which takes seconds, so it should wait until something is traced."""
    lowering = import_module("torch._inductor.lowering")
    call = lowering.fallback_handler(operator, add_to_fallback_set=False)

    def call_after_the_last(*arguments: Any) -> Any:
        graph = lowering.V.graph
        first = len(graph.operations)
        result = call(*arguments)
        if (last := graph.effectful_ops.get(effect)) is not None:
            for operation in graph.operations[first:]:
                graph.additional_star_deps[operation.get_operation_name()].add(last.get_name())
        return result

    lowering.register_lowering(operator, type_promotion_kind=None)(call_after_the_last)
