"""All that differs between NumPy, PyTorch and CuPy. The last two are imported only when asked for.

A `gpu` is an ordinal, or -1 for the host. A `stream` is the vendor's handle as an integer.
"""

import importlib
import math
import sys
from functools import cache
from types import SimpleNamespace
from typing import Any, Literal

import numpy

from . import _core
from ._arguments import choice

FrameworkName = Literal["numpy", "torch", "cupy"]

_CUDA, _ROCM, _CUDA_MANAGED = 2, 10, 13  # DLPack's types of device.
_LEGACY_DEFAULT_STREAM = 1
_VERSION = (1, 0)


def _is_torch(dtype: Any) -> bool:
    return type(dtype).__module__ == "torch"


def dtype_name(dtype: Any) -> str:
    """Takes a dtype of any of the frameworks, or anything that NumPy takes for one."""
    name = str(dtype).removeprefix("torch.")
    if name not in _core.dtypes and dtype is not None:
        try:
            name = str(numpy.dtype(dtype))
        except TypeError:
            name = repr(dtype)
    if name not in _core.dtypes:
        raise TypeError(f"dtype = {name} must be one of {', '.join(_core.dtypes)}")
    return name


@cache
def _numpy_dtype(name: str) -> Any:
    if name != "bfloat16":
        return numpy.dtype(name)
    try:
        return numpy.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise TypeError("dtype = bfloat16 needs PyTorch, or the package ml_dtypes") from None


class Framework:
    """Any other producer of DLPack. Its arrays can be passed, but not made."""

    def export(self, array: Any) -> Any:
        """A capsule, for use in the current stream."""
        return self.export_to(0, array)

    def export_to(self, stream: int, array: Any) -> Any:
        """A capsule, for use in `stream`, which the producer has wait for its work on the array."""
        if not hasattr(array, "__dlpack__"):
            raise TypeError(f"a {type(array).__name__} is not an array: it has no __dlpack__")
        device = array.__dlpack_device__()[0]
        if device in (_CUDA, _CUDA_MANAGED):
            consumer: int | None = stream or _LEGACY_DEFAULT_STREAM
        else:
            consumer = stream if device == _ROCM else None
        try:
            return array.__dlpack__(stream=consumer, max_version=_VERSION)
        except TypeError:  # It predates DLPack 1.
            return array.__dlpack__(stream=consumer)

    def stream(self, gpu: int) -> int:
        """The current stream."""
        return 0

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        """A new array of one axis."""
        raise TypeError("out is needed, unless the input is an array of NumPy, PyTorch or CuPy")

    def dense(self, shape: tuple[int, ...], strides: tuple[int, ...], dtype: str, gpu: int) -> Any:
        """A new array with no gaps between its elements. Strides count elements."""
        return self.strided(self.flat(math.prod(shape), dtype, gpu, False), shape, strides)

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        """An array of one axis, which keeps the block alive."""
        raise NotImplementedError

    def is_dense(self, array: Any) -> bool:
        raise TypeError("the buffer must be an array of NumPy, PyTorch or CuPy")

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        """A view of a dense array of one axis. Strides count elements."""
        raise NotImplementedError

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        raise NotImplementedError


class NumPy(Framework):
    def export(self, array: Any) -> Any:
        try:
            return array.__dlpack__(max_version=_VERSION)
        except BufferError as why:
            if array.dtype.name != "bfloat16":
                raise TypeError(
                    f"an array of dtype {array.dtype} with strides of {array.strides} bytes "
                    f"cannot be shared: {why}"
                ) from None
        capsule = array.view(numpy.uint16).__dlpack__(max_version=_VERSION)
        _core.relabel(capsule, "bfloat16")
        return capsule

    def export_to(self, stream: int, array: Any) -> Any:
        return self.export(array)

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        return (numpy.zeros if zeroed else numpy.empty)(size, _numpy_dtype(dtype))

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        interface = {
            "version": 3,
            "shape": (block.bytes(),),
            "typestr": "|u1",
            "data": (block.address(), False),
        }
        owner = SimpleNamespace(block=block, __array_interface__=interface)
        return numpy.asarray(owner).view(_numpy_dtype(dtype))

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        return numpy.ndarray(shape, flat.dtype, flat, 0, [s * flat.itemsize for s in strides])

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        return values


class PyTorch(Framework):
    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self._to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
        # What PyTorch's own compiled kernels call, where it exists. The public ways are slower.
        inner = self._torch._C
        guards = getattr(getattr(inner, "_dynamo", None), "guards", None)
        self._raw_stream = getattr(inner, "_cuda_getCurrentRawStream", None)
        self._raw_empty = getattr(guards, "_empty_strided_cuda", None)
        self._current_gpu = getattr(inner, "_cuda_getDevice", lambda: None)
        self._has_started = False
        self._device = cache(lambda gpu: self._torch.device("cpu" if gpu < 0 else gpu))

    def export(self, array: Any) -> Any:
        # These bits say that the memory is not the tensor's whole meaning.
        if array.requires_grad:
            raise ValueError("a tensor requires grad, which no call records: pass tensor.detach()")
        if array.is_conj() or array.is_neg():
            raise ValueError("a tensor is lazily conjugated or negated: pass tensor.clone()")
        return self._to_dlpack(array)

    def export_to(self, stream: int, array: Any) -> Any:
        capsule = self.export(array)
        return super().export_to(stream, array) if array.is_cuda else capsule

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def stream(self, gpu: int) -> int:
        self._has_started = self._has_started or self._torch.cuda.is_initialized()
        if not self._has_started:
            return 0
        if self._raw_stream is not None:
            return int(self._raw_stream(gpu))
        return int(self._torch.cuda.current_stream(gpu).cuda_stream)

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        make = self._torch.zeros if zeroed else self._torch.empty
        return make(size, dtype=getattr(self._torch, dtype), device=self._device(gpu))

    def dense(self, shape: tuple[int, ...], strides: tuple[int, ...], dtype: str, gpu: int) -> Any:
        element = getattr(self._torch, dtype)
        if self._has_started and self._raw_empty and self._current_gpu() == gpu:
            return self._raw_empty(shape, strides, element)
        return self._torch.empty_strided(shape, strides, dtype=element, device=self._device(gpu))

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        if gpu >= 0:
            self._torch.cuda.init()  # Taking a capsule does not start it.
        return self._torch.from_dlpack(block.capsule())

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        return flat.as_strided(shape, strides)

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        return self._torch.as_tensor(values, device=self._device(gpu))


class CuPy(Framework):
    def __init__(self) -> None:
        self._cupy = importlib.import_module("cupy")

    def export(self, array: Any) -> Any:
        return array.__dlpack__(stream=-1)  # That asks for no ordering.

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def stream(self, gpu: int) -> int:
        return int(self._cupy.cuda.get_current_stream(gpu).ptr)

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        if gpu < 0:
            raise ValueError("CuPy arrays are on a GPU device, but the context is for host memory")
        with self._cupy.cuda.Device(gpu):
            return (self._cupy.zeros if zeroed else self._cupy.empty)(size, _numpy_dtype(dtype))

    def dense(self, shape: tuple[int, ...], strides: tuple[int, ...], dtype: str, gpu: int) -> Any:
        cuda, element = self._cupy.cuda, _numpy_dtype(dtype)
        if gpu < 0 or cuda.runtime.getDevice() != gpu:
            return super().dense(shape, strides, dtype, gpu)
        memory = cuda.alloc(math.prod(shape) * element.itemsize)
        return self._cupy.ndarray(shape, element, memory, [s * element.itemsize for s in strides])

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        cuda, element = self._cupy.cuda, _numpy_dtype(dtype)
        memory = cuda.UnownedMemory(block.address(), block.bytes(), block, gpu)
        count = block.bytes() // element.itemsize
        return self._cupy.ndarray((count,), element, cuda.MemoryPointer(memory, 0))

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        in_bytes = tuple(s * flat.itemsize for s in strides)
        return self._cupy.ndarray(shape, flat.dtype, flat.data, in_bytes)

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        with self._cupy.cuda.Device(gpu):
            return self._cupy.asarray(values)


_OTHER = Framework()
_KNOWN = {"numpy": (NumPy, "ndarray"), "torch": (PyTorch, "Tensor"), "cupy": (CuPy, "ndarray")}
_by_type: dict[type, Framework] = {}

# Takes a type of array, and gives None unless `framework_of` has recognised one of them.
known_framework = _by_type.get


@cache
def _named(name: str) -> Framework:
    return _KNOWN[name][0]()


def framework_of(array: object) -> Framework:
    if known := known_framework(type(array)):
        return known
    for name, (_, attribute) in _KNOWN.items():
        if isinstance(array, getattr(sys.modules.get(name), attribute, ())):
            return _by_type.setdefault(type(array), _named(name))
    return _OTHER


def like_dtype(model: Any, name: str) -> Any:
    """The dtype of that name: PyTorch's if `model` is, and otherwise NumPy's."""
    return getattr(sys.modules["torch"], name) if _is_torch(model) else _numpy_dtype(name)


def choose_framework(name: FrameworkName | None, dtype: Any, gpu: int) -> Framework:
    """Without a name, a PyTorch dtype means PyTorch, and any other NumPy, or CuPy on a GPU."""
    if name is None:
        name = "torch" if _is_torch(dtype) else "numpy" if gpu < 0 else "cupy"
    choice(FrameworkName)("framework", name)
    if name == ("cupy" if gpu < 0 else "numpy"):
        memory = "host" if gpu < 0 else "device"
        raise ValueError(f"framework = {name!r} cannot hold the context's {memory} memory")
    return _named(name)


def current_streams(gpu: int) -> set[int]:
    """Those of the frameworks that the program has imported, and the default stream."""
    return {0} | {_named(name).stream(gpu) for name in _KNOWN if sys.modules.get(name)}
