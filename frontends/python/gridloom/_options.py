"""Options that are passed as keywords.

Public calls take them as `**options`, so that a wrong one is found after the call has begun, and
fails it on all ranks. A TypedDict names and describes each set of them, and a converter turns it
into the extension's.
"""

import difflib
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def converts(options: type) -> Callable[[Function], Function]:
    """Has a converter refuse keywords that are not among `options`, and take None as left out."""
    names = list(options.__annotations__)

    def decorate(convert: Function) -> Function:
        @wraps(convert)
        def checked(*arguments: Any, **given: Any) -> Any:
            for name in given:
                if name not in names:
                    near = difflib.get_close_matches(name.lower(), names, 1)
                    hint = f" (did you mean {near[0]!r}?)" if near else ""
                    raise TypeError(
                        f"there is no option {name!r}{hint}; the options are {', '.join(names)}"
                    )
            return convert(*arguments, **{k: v for k, v in given.items() if v is not None})

        return cast("Function", checked)

    return decorate


def lists_options(
    options: type, convert: Callable[..., Any] | None = None
) -> Callable[[Function], Function]:
    """Spells out a public call's `**options` in its signature and its docstring, for `help`. The
    defaults are those of `convert`."""
    defaults = inspect.unwrap(convert).__kwdefaults__ if convert else {}
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=defaults.get(name))
        for name in options.__annotations__
    ]

    def decorate(call: Any) -> Any:
        signature = inspect.signature(call)
        *others, _ = signature.parameters.values()
        call.__signature__ = signature.replace(parameters=[*others, *keywords])
        call.__doc__ = f"{inspect.getdoc(call)}\n\n{inspect.getdoc(options)}"
        return call

    return decorate
