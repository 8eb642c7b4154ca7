"""scikit-build-core, with the headers of the transports added to the build.

pip installs the extras only after the build, which needs them: see ../wheel.cmake.
"""

import os
import re
import subprocess
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (  # noqa: F401
    build_editable,
    build_sdist,
    build_wheel,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)


def _output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _cuda_major() -> int | None:
    nvcc = _output_of("bash", "scripts/find-nvcc.sh")  # A backend runs in the source's root.
    if not nvcc:
        return None
    release = re.search(r"release (\d+)", _output_of(nvcc, "--version"))
    return int(release[1]) if release else None


def _vendor_wheels(config_settings: dict[str, Any] | None) -> list[str]:
    options = " ".join(
        [os.environ.get(name, "") for name in ("CMAKE_ARGS", "SKBUILD_CMAKE_DEFINE")]
        + [f"{key}={value}" for key, value in (config_settings or {}).items()]
    )

    def is_set(option: str, values: str) -> bool:
        return bool(re.search(rf"GRIDLOOM_{option}(:\w+)?=({values})", options, re.IGNORECASE))

    off = "OFF|0|FALSE|NO"
    # The headers of UCX are the same for any CUDA, or none.
    wheels = {"UCX": "libucx-cu12; platform_machine in 'x86_64 aarch64'"}
    cuda = _cuda_major()
    if cuda in (12, 13) and not is_set("CUDA", off) and not is_set("HIP", "ON|1|TRUE|YES"):
        wheels |= {name: f"nvidia-{name}-cu{cuda}" for name in ("nvshmem", "nccl")}
    return [wheel for name, wheel in wheels.items() if not is_set(name, off)]


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    return build.get_requires_for_build_wheel(config_settings) + _vendor_wheels(config_settings)


def get_requires_for_build_editable(config_settings: dict[str, Any] | None = None) -> list[str]:
    return build.get_requires_for_build_editable(config_settings) + _vendor_wheels(config_settings)
