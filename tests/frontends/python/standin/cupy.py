"""As much of CuPy as the package and its tests use, on the stand-in GPU, which must be preloaded.

Only `copyto` and `delay` are enqueued. All else waits for the current stream and runs on the host.
"""

import contextlib
import ctypes
import math
import weakref
from ctypes import c_double, c_int32, c_int64, c_void_p
from types import SimpleNamespace

import numpy as np

IS_STAND_IN = True
_CUDA = 2

_gpu = ctypes.CDLL(None)
_gpu.standin_new_stream.restype = c_void_p
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Stream:
    def __init__(self, null=False, non_blocking=False):
        self.ptr = 0 if null else _gpu.standin_new_stream()

    def __enter__(self):
        _streams.append(self)
        return self

    def __exit__(self, *_):
        _streams.pop()

    def synchronize(self):
        _gpu.standin_synchronize(c_void_p(self.ptr))


_streams = [Stream(null=True)]

cuda = SimpleNamespace(
    Device=contextlib.nullcontext,
    MemoryPointer=lambda memory, offset: SimpleNamespace(ptr=memory.ptr + offset, owner=memory),
    Stream=Stream,
    UnownedMemory=lambda ptr, size, owner, device_id: SimpleNamespace(ptr=ptr, owner=owner),
    alloc=lambda size: zeros(size, np.uint8).data,
    get_current_stream=lambda device_id=-1: _streams[-1],
    runtime=SimpleNamespace(getDevice=lambda: 0),
)


class ndarray:
    def __init__(self, shape, dtype, memptr, strides=None):
        bytes_ = f"|V{np.dtype(dtype).itemsize}"
        strides = strides and tuple(strides)
        face = {"shape": shape, "typestr": bytes_, "data": (memptr.ptr, False), "strides": strides}
        owner = SimpleNamespace(memptr=memptr, __array_interface__={"version": 3, **face})
        self._host = np.asarray(owner).view(dtype)

    def __getattr__(self, name):
        if name in ("dtype", "flags", "itemsize", "nbytes", "ndim", "shape", "strides"):
            return getattr(self._host, name)
        raise AttributeError(name)

    @property
    def data(self):
        return SimpleNamespace(ptr=self._host.ctypes.data, owner=self)

    def __len__(self):
        return len(self._host)

    def __getitem__(self, index):
        return _wrap(self._host[index])

    def __setitem__(self, index, other):
        self._host[index] = other.get()

    @property
    def T(self):
        return _wrap(self._host.T)

    def reshape(self, shape):
        return _wrap(self._host.reshape(shape))

    def view(self, dtype):
        return _wrap(self._host.view(dtype))

    def get(self):
        _streams[-1].synchronize()
        return self._host.copy()

    def __dlpack_device__(self):
        return _CUDA, 0

    def __dlpack__(self, *, stream=None, max_version=None):
        assert stream != 0, "DLPack has no stream 0 for CUDA"
        if stream != -1:
            consumer = 0 if stream in (None, 1) else stream
            _gpu.standin_order(c_void_p(_streams[-1].ptr), c_void_p(consumer))
        is_brain = self.dtype.name == "bfloat16"
        host = self._host.view(np.uint16) if is_brain else self._host
        capsule = host.__dlpack__()
        tensor = _capsule_pointer(capsule, b"dltensor")
        c_int32.from_address(tensor + 8).value = _CUDA
        if is_brain:
            ctypes.c_uint8.from_address(tensor + 20).value = 4
        return capsule


def _wrap(host):
    array = ndarray.__new__(ndarray)
    array._host = host
    return array


def _free(memory, stream):
    stream.synchronize()  # A pool hands memory out again only in the order of its stream.
    _gpu.gridloom_standin_unmark(c_void_p(memory.ctypes.data))


def zeros(size, dtype):
    memory = np.zeros(size * np.dtype(dtype).itemsize + 1, np.uint8)
    _gpu.gridloom_standin_mark_device(c_void_p(memory.ctypes.data), c_int64(memory.nbytes))
    # NumPy may free an array's bytes before its finalizer runs, so the finalizer owns them.
    lent = np.asarray(SimpleNamespace(__array_interface__=memory.__array_interface__))
    weakref.finalize(lent, _free, memory, _streams[-1]).atexit = False
    return _wrap(lent[:-1].view(dtype))


empty = zeros


def asarray(values):
    array = zeros(math.prod(values.shape), values.dtype).reshape(values.shape)
    array._host[...] = values
    return array


def copyto(target, source):
    pointers = (c_void_p(p) for p in (_streams[-1].ptr, target.data.ptr, source.data.ptr))
    _gpu.standin_copy(*pointers, c_int64(source.nbytes))


def delay(seconds):
    _gpu.standin_delay(c_void_p(_streams[-1].ptr), c_double(seconds))
