"""Arrays that belong to no layout, such as particles or a whole grid. They may lie in host memory
or on the context's GPU."""

import math
from typing import Any

import numpy

from . import _core
from ._context import Context
from ._dtypes import dtype_name
from ._frameworks import OTHER, framework_of, gpu_of, named


def integers(name: str, values: Any) -> numpy.ndarray[Any, Any]:
    """Any array or list of integers, on the host."""
    array = framework_of(values).download(values)
    if numpy.ma.is_masked(array):
        raise ValueError(f"{name} has masked entries")
    if array.dtype.kind not in "iu" and array.size > 0:
        raise TypeError(f"{name} has dtype {array.dtype}, but must hold integers")
    return numpy.asarray(array)


class Dense:
    """An array in C order with no gaps, of NumPy, PyTorch or CuPy."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.framework = framework_of(array)
        self.gpu = gpu_of(array)

    @classmethod
    def of(cls, context: Context, name: str, array: Any) -> "Dense":
        """`array`, or a copy if it does not lie so."""
        if not hasattr(array, "__dlpack__"):
            raise TypeError(f"{name} is a {type(array).__name__}, but must be an array")
        own, gpu = framework_of(array), gpu_of(array)
        if gpu not in (-1, context._gpu):
            memory = "host memory" if context._gpu < 0 else f"GPU {context._gpu}"
            raise ValueError(f"{name} is on GPU {gpu}, but the context is for {memory}")
        if own is OTHER:
            own = named("numpy" if gpu < 0 else "cupy")
            array = own.borrow(array)
        if isinstance(array, numpy.ndarray):
            if array.dtype.hasobject or numpy.ma.is_masked(array):
                raise ValueError(f"{name} has Python objects or masked cells, which no call keeps")
            array = numpy.asarray(array)
        given = cls(array)
        if own.is_dense(array) and (isinstance(array, numpy.ndarray) or own.is_plain(array)):
            return given
        context._core.await_started(given.stream)
        copy = given.like(tuple(array.shape))
        copy.array[...] = array
        return copy

    @property
    def stream(self) -> int:
        return self.framework.stream(self.gpu) if self.gpu >= 0 else 0

    def like(self, shape: tuple[int, ...]) -> "Dense":
        """A new array of the same framework, memory and dtype."""
        if isinstance(self.array, numpy.ndarray):
            return Dense(numpy.empty(shape, self.array.dtype))
        dtype = dtype_name(self.array.dtype)
        return Dense(self.framework.flat(math.prod(shape), dtype, self.gpu, False).reshape(shape))

    def memory(self) -> _core.Memory:
        return _core.dense_memory(self.framework.export(self.array))
