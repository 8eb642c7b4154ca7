"""A checkpoint's attrs as JSON. That has no infinity or NaN, so those are {"$float": "inf"}."""

import json
import math
from collections.abc import Mapping
from typing import Any

from ._frameworks import framework_of

_FLOAT = "$float"
_SPECIAL = [{_FLOAT: text} for text in ("inf", "-inf", "nan")]


def _plain(name: str, value: Any) -> Any:
    if hasattr(value, "dtype"):
        array = framework_of(value).download(value)
        if array.dtype.kind not in "biufU" or array.dtype.char == "g":
            raise TypeError(f"{name} has dtype {array.dtype}, which JSON cannot hold")
        value = array.tolist()
    if isinstance(value, Mapping):
        if strays := [key for key in value if not isinstance(key, str) or key == _FLOAT]:
            raise TypeError(f"{name} has the key {strays[0]!r}; use a string other than {_FLOAT!r}")
        return {key: _plain(f"{name}[{key!r}]", entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(f"{name}[{index}]", entry) for index, entry in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        return {_FLOAT: str(value)}
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"{name} is a {type(value).__name__}, which JSON cannot hold")


def format_attrs(attrs: Any) -> str:
    if not isinstance(attrs, Mapping):
        raise TypeError(f"attrs must be a dictionary, not a {type(attrs).__name__}")
    return json.dumps(_plain("attrs", attrs), sort_keys=True)


def attrs_in(manifest: str) -> Any:
    def restore(members: dict[str, Any]) -> Any:
        return float(members[_FLOAT]) if members in _SPECIAL else members

    return json.loads(manifest.encode(), object_hook=restore)["attrs"]  # Bytes may have a BOM.
