"""Element types, which the package knows by their names."""

import importlib
import sys
from functools import cache
from typing import Any

import numpy

from . import _core


def is_torch(dtype: Any) -> bool:
    return type(dtype).__module__ == "torch"


def dtype_name(dtype: Any) -> str:
    """Takes a dtype of any of the frameworks, or anything that NumPy takes for one."""
    name = str(dtype).removeprefix("torch.")
    if name not in _core.dtypes:
        try:
            name = str(numpy.dtype(dtype))
        except TypeError:
            name = repr(dtype)
    if name not in _core.dtypes:
        raise TypeError(f"dtype = {name} must be one of {', '.join(_core.dtypes)}")
    return name


@cache
def numpy_dtype(name: str) -> Any:
    if name != "bfloat16":
        return numpy.dtype(name)
    try:
        return numpy.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise TypeError("dtype = bfloat16 needs PyTorch, or the package ml_dtypes") from None


def like_dtype(model: Any, name: str) -> Any:
    """The dtype of that name: PyTorch's if `model` is, and otherwise NumPy's."""
    return getattr(sys.modules["torch"], name) if is_torch(model) else numpy_dtype(name)
