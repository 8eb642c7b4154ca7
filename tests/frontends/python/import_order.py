"""Uses PyTorch and Gridloom in one process, with either of them loaded first.

NVSHMEM and NCCL must come from the wheels that PyTorch uses too, with no variable to say where.

Usage: import_order.py torch-first|gridloom-first MEMORY
"""

import importlib
import os
import re
import sys
from pathlib import Path

order, memory = sys.argv[1:]
for variable in ("NVSHMEM_HOME", "NCCL_HOME"):
    os.environ.pop(variable, None)

if order == "torch-first":
    importlib.import_module("torch").ones(1, device="cpu" if memory == "host" else "cuda")
gl, support = importlib.import_module("gridloom"), importlib.import_module("support")
ctx = gl.Context(memory=memory)  # This is what loads the transport's library.
assert ("torch" in sys.modules) == (order == "torch-first")
assert "jax" not in sys.modules

kit = support.KITS["torch"](memory)
pencils, whole = gl.Pencils(ctx, (7, 11, 13)), support.numbered((7, 11, 13))
x, z = pencils.along(0), pencils.along(2)
field = kit.make(ctx, x, support.local(x, whole), symmetric=True)
result = gl.Transpose(ctx, x, z).run(2 * field)
support.assert_holds(kit, result + 1, 2 * support.local(z, whole) + 1)

maps = Path("/proc/self/maps").read_text()
for transport, library in [("nvshmem", "libnvshmem_host"), ("nccl", "libnccl")]:
    files = set(re.findall(rf"/\S*/{library}\.so\S*", maps))
    assert len(files) <= 1, f"two copies are loaded: {files}"
    if ctx.settings["transport"] == transport:
        assert "-packages/nvidia/" in files.pop()
ctx.close()
