"""scikit-build-core, with the headers of NVSHMEM and NCCL added to a build that has CUDA.

pip installs the extras only after the build, which would otherwise leave those transports out.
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
    cuda = _cuda_major()
    if cuda not in (12, 13) or re.search("GRIDLOOM_HIP=(ON|1|TRUE|YES)", options, re.IGNORECASE):
        return []
    return [
        f"nvidia-{name}-cu{cuda}"
        for name in ("nvshmem", "nccl")
        if not re.search(f"GRIDLOOM_(CUDA|{name})=(OFF|0|FALSE|NO)", options, re.IGNORECASE)
    ]


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    return build.get_requires_for_build_wheel(config_settings) + _vendor_wheels(config_settings)


def get_requires_for_build_editable(config_settings: dict[str, Any] | None = None) -> list[str]:
    return build.get_requires_for_build_editable(config_settings) + _vendor_wheels(config_settings)
