"""All that differs between NumPy, PyTorch and CuPy. The last two are imported only when asked for.

A `gpu` is an ordinal, or -1 for the host. A `stream` is the vendor's handle as an integer.
"""

import importlib
import math
import sys
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any, Literal, get_args

import numpy

from . import _core
from ._arguments import choice
from ._dtypes import is_torch, numpy_dtype

FrameworkName = Literal["numpy", "torch", "cupy"]

_CUDA, _ROCM, _CUDA_MANAGED = 2, 10, 13  # DLPack's types of device.
_LEGACY_DEFAULT_STREAM = 1
_VERSION = (1, 0)

# Their arrays never change, but not all of their capsules say so.
_IMMUTABLE_PACKAGES = {"jax", "jaxlib", "pyarrow", "tensorflow"}


def _is_read_only(array: Any) -> bool:
    """Asks the protocols that had a word for it before DLPack did."""
    with suppress(TypeError, ValueError, BufferError), memoryview(array) as memory:
        return memory.readonly
    for protocol in ("__array_interface__", "__cuda_array_interface__"):
        with suppress(Exception):  # Producers raise what they like for the protocol they lack.
            return bool(getattr(array, protocol)["data"][1])
    return False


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

    def is_plain(self, array: Any) -> bool:
        """Whether its memory simply holds its values, so that a capsule can describe it."""
        return True

    def resolve(self, array: Any) -> Any:
        """A plain copy of one that is not."""
        raise NotImplementedError

    def is_immutable(self, array: Any) -> bool:
        """Whether it must not be written, whatever its capsule says."""
        packages = {kind.__module__.partition(".")[0] for kind in type(array).__mro__}
        return bool(packages & _IMMUTABLE_PACKAGES) or _is_read_only(array)

    def check_mutable(self, name: str, array: Any) -> None:
        if self.is_immutable(array):
            kind = type(array)
            raise ValueError(
                f"{name} is an immutable or read-only {kind.__module__}.{kind.__name__}, but the "
                "call writes it: pass an array of NumPy, PyTorch or CuPy"
            )

    def mark_written(self, array: Any) -> None:
        """Tells the framework that the array's values change behind its back."""

    def borrow(self, array: Any) -> Any:
        """Another producer's array as this framework's, without a copy."""
        raise TypeError(
            f"a {type(array).__name__} on a GPU must have its layout's strides, unless out is an "
            "array of PyTorch or CuPy"
        )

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

    def download(self, array: Any) -> numpy.ndarray[Any, Any]:
        """Its values on the host, with no copy if they lie there. It also takes lists."""
        values: numpy.ndarray[Any, Any] = numpy.asanyarray(array)
        return values

    def flip(self, array: Any, axes: tuple[int, ...]) -> Any:
        return array[tuple(slice(None, None, -1 if a in axes else 1) for a in range(array.ndim))]


class Known(Framework):
    """A framework whose capsules say all, and whose current stream can be asked for."""

    def is_immutable(self, array: Any) -> bool:
        return False


class NumPy(Known):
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

    def is_plain(self, array: Any) -> bool:
        size = array.itemsize or 1
        return array.dtype.isnative and not any(stride % size for stride in array.strides)

    def resolve(self, array: Any) -> Any:
        return array.astype(array.dtype.newbyteorder("="))

    def borrow(self, array: Any) -> Any:
        return numpy.from_dlpack(array)

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        return (numpy.zeros if zeroed else numpy.empty)(size, numpy_dtype(dtype))

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        interface = {
            "version": 3,
            "shape": (block.bytes(),),
            "typestr": "|u1",
            "data": (block.address(), False),
        }
        owner = SimpleNamespace(block=block, __array_interface__=interface)
        return numpy.asarray(owner).view(numpy_dtype(dtype))

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        return numpy.ndarray(shape, flat.dtype, flat, 0, [s * flat.itemsize for s in strides])

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        return values


class NumPySubclass(NumPy):
    """Its arrays may have a mask, which neither a capsule nor a plain view would keep."""

    def export(self, array: Any) -> Any:
        self._refuse_masked(array)
        return super().export(array)

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        self._refuse_masked(flat)
        return super().strided(flat, shape, strides)

    def _refuse_masked(self, array: Any) -> None:
        if numpy.ma.is_masked(array):
            raise ValueError(
                f"an array has {numpy.count_nonzero(array.mask)} masked cells, but no call keeps a "
                "mask: pass array.filled(value)"
            )


class PyTorch(Known):
    def __init__(self) -> None:
        self._torch = importlib.import_module("torch")
        self._to_dlpack = importlib.import_module("torch.utils.dlpack").to_dlpack
        self._forward_ad = importlib.import_module("torch.autograd.forward_ad")
        self._increment_version = self._torch.autograd.graph.increment_version
        self._device = cache(lambda gpu: self._torch.device("cpu" if gpu < 0 else gpu))

    def export(self, array: Any) -> Any:
        # These bits say that the memory is not the tensor's whole meaning.
        if array.requires_grad:
            raise ValueError(
                "a tensor requires grad, which only gridloom.torch records: use that, or pass "
                "tensor.detach()"
            )
        if array.is_conj() or array.is_neg():
            raise ValueError("a tensor is lazily conjugated or negated, so it cannot be written")
        if self._forward_ad.unpack_dual(array).tangent is not None:
            raise ValueError(
                "a tensor has a forward-mode tangent, which no call carries: calls are linear, so "
                "pass the primal and the tangent of unpack_dual(tensor) as two fields"
            )
        return self._to_dlpack(array)

    def export_to(self, stream: int, array: Any) -> Any:
        capsule = self.export(array)
        return super().export_to(stream, array) if array.is_cuda else capsule

    def has_derivative(self, array: Any) -> bool:
        return bool(array.requires_grad) or self._forward_ad.unpack_dual(array).tangent is not None

    def is_plain(self, array: Any) -> bool:
        return not (array.is_conj() or array.is_neg())

    def resolve(self, array: Any) -> Any:
        return array.resolve_conj().resolve_neg()

    def mark_written(self, array: Any) -> None:
        """So autograd raises if it has saved the old values."""
        if not array.is_inference():  # Those have no version.
            self._increment_version(array)

    def borrow(self, array: Any) -> Any:
        return self._torch.from_dlpack(array)

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def stream(self, gpu: int) -> int:
        cuda = self._torch.cuda
        return int(cuda.current_stream(gpu).cuda_stream) if cuda.is_initialized() else 0

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        make = self._torch.zeros if zeroed else self._torch.empty
        return make(size, dtype=getattr(self._torch, dtype), device=self._device(gpu))

    def dense(self, shape: tuple[int, ...], strides: tuple[int, ...], dtype: str, gpu: int) -> Any:
        element = getattr(self._torch, dtype)
        return self._torch.empty_strided(shape, strides, dtype=element, device=self._device(gpu))

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        if gpu >= 0:
            self._torch.cuda.init()  # Taking a capsule does not start it.
        return self._torch.from_dlpack(block.capsule())

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        return flat.as_strided(shape, strides)

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        return self._torch.as_tensor(values, device=self._device(gpu))

    def download(self, array: Any) -> numpy.ndarray[Any, Any]:
        return numpy.asarray(array.numpy(force=True))

    def flip(self, array: Any, axes: tuple[int, ...]) -> Any:
        return array.flip(axes)


class PyTorchSubclass(PyTorch):
    """Its tensors may only wrap others, as a DTensor or a MaskedTensor does."""

    def export(self, array: Any) -> Any:
        if type(array).__torch_dispatch__ is not self._torch.Tensor.__torch_dispatch__:
            raise TypeError(
                f"a {type(array).__name__} is more than its memory: pass the plain tensor in it"
            )
        return super().export(array)


class CuPy(Known):
    def __init__(self) -> None:
        self._cupy = importlib.import_module("cupy")

    def export(self, array: Any) -> Any:
        return array.__dlpack__(stream=-1)  # That asks for no ordering.

    def borrow(self, array: Any) -> Any:
        return self._cupy.from_dlpack(array)

    def is_dense(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def stream(self, gpu: int) -> int:
        return int(self._cupy.cuda.get_current_stream(gpu).ptr)

    def flat(self, size: int, dtype: str, gpu: int, zeroed: bool) -> Any:
        if gpu < 0:
            raise ValueError("CuPy arrays are on a GPU device, but the context is for host memory")
        with self._cupy.cuda.Device(gpu):
            return (self._cupy.zeros if zeroed else self._cupy.empty)(size, numpy_dtype(dtype))

    def dense(self, shape: tuple[int, ...], strides: tuple[int, ...], dtype: str, gpu: int) -> Any:
        cuda, element = self._cupy.cuda, numpy_dtype(dtype)
        if gpu < 0 or cuda.runtime.getDevice() != gpu:
            return super().dense(shape, strides, dtype, gpu)
        memory = cuda.alloc(math.prod(shape) * element.itemsize)
        return self._cupy.ndarray(shape, element, memory, [s * element.itemsize for s in strides])

    def adopt(self, block: _core.Block, dtype: str, gpu: int) -> Any:
        cuda, element = self._cupy.cuda, numpy_dtype(dtype)
        memory = cuda.UnownedMemory(block.address(), block.bytes(), block, gpu)
        count = block.bytes() // element.itemsize
        return self._cupy.ndarray((count,), element, cuda.MemoryPointer(memory, 0))

    def strided(self, flat: Any, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        in_bytes = tuple(s * flat.itemsize for s in strides)
        return self._cupy.ndarray(shape, flat.dtype, flat.data, in_bytes)

    def upload(self, values: numpy.ndarray[Any, Any], gpu: int) -> Any:
        with self._cupy.cuda.Device(gpu):
            return self._cupy.asarray(values)

    def download(self, array: Any) -> numpy.ndarray[Any, Any]:
        return numpy.asarray(array.get())


OTHER = Framework()
# For each package: the name of its array type, its framework, and that of the type's subclasses.
_KNOWN = {
    "numpy": ("ndarray", NumPy, NumPySubclass),
    "torch": ("Tensor", PyTorch, PyTorchSubclass),
    "cupy": ("ndarray", CuPy, CuPy),
}
_by_type: dict[type, Framework] = {}

# Takes a type of array, and gives None unless `framework_of` has recognised one of them.
known_framework = _by_type.get


@cache
def _only(kind: type[Framework]) -> Framework:
    return kind()


def named(name: str) -> Framework:
    return _only(_KNOWN[name][1])


def framework_of(array: object) -> Framework:
    if known := known_framework(type(array)):
        return known
    for package, (name, plain, derived) in _KNOWN.items():
        base = getattr(sys.modules.get(package), name, ())
        if isinstance(array, base):
            return _by_type.setdefault(
                type(array), _only(plain if type(array) is base else derived)
            )
    return OTHER


def gpu_of(array: Any) -> int:
    """Where an array lies."""
    if isinstance(array, numpy.ndarray) or not hasattr(array, "__dlpack_device__"):
        return -1
    device, ordinal = array.__dlpack_device__()
    return int(ordinal) if device in (_CUDA, _ROCM, _CUDA_MANAGED) else -1


def choose_framework(name: FrameworkName | None, dtype: Any, gpu: int) -> Framework:
    """Without a name, a PyTorch dtype means PyTorch, and any other NumPy, or CuPy on a GPU."""
    if name is None:
        name = "torch" if is_torch(dtype) else "numpy" if gpu < 0 else "cupy"
    name = get_args(FrameworkName)[choice(FrameworkName, {"pytorch": "torch"})("framework", name)]
    if name == ("cupy" if gpu < 0 else "numpy"):
        memory = "host" if gpu < 0 else "device"
        raise ValueError(f"framework = {name!r} cannot hold the context's {memory} memory")
    return named(str(name))


def current_streams(gpu: int) -> set[int]:
    """Those of the frameworks that the program has imported, and the default stream."""
    return {0} | {named(name).stream(gpu) for name in _KNOWN if sys.modules.get(name)}
