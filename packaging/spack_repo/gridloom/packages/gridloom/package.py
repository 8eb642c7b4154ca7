from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Gridloom(CMakePackage, CudaPackage):
    """Transposes, halo exchanges and FFTs of distributed arrays, on CPUs and GPUs."""

    git = Path(__file__).resolve().parents[5].as_uri()  # The checkout that holds this recipe.

    license("Apache-2.0")

    version("main", branch="main")

    variant("cli", default=True, description="Build the gridloom command")
    variant("fortran", default=True, description="Build the Fortran modules")
    variant("ucx", default=True, description="Build the UCX transport")
    variant("nccl", default=False, when="+cuda", description="Build the NCCL transport")
    variant("nvshmem", default=False, when="+cuda", description="Build the NVSHMEM transport")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("nlohmann-json@3:", type="build")
    depends_on("cli11@2.1:", type="build", when="+cli")
    depends_on("mpi")
    depends_on("fmt@8:")
    depends_on("highway")
    depends_on("cuda@12:", when="+cuda")
    depends_on("ucx@1.13:", when="+ucx")
    depends_on("nccl", when="+nccl")
    depends_on("nvshmem@3.2:", when="+nvshmem")

    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, as in cuda_arch=90")

    def cmake_args(self) -> list[str]:
        spec = self.spec
        arguments = [
            self.define("GRIDLOOM_BUILD_EXAMPLES", False),
            self.define_from_variant("GRIDLOOM_BUILD_CLI", "cli"),
            self.define("MPI_CXX_COMPILER", spec["mpi"].mpicxx),
        ]
        # Each is named, so that the build never takes what it happens to find.
        arguments += [
            self.define(f"GRIDLOOM_{part.upper()}", spec.satisfies(f"+{part}"))
            for part in ("fortran", "cuda", "ucx", "nccl", "nvshmem")
        ]
        places = {"ucx": "UCX_ROOT", "nccl": "NCCL_HOME", "nvshmem": "NVSHMEM_HOME"}
        arguments += [
            self.define(variable, spec[part].prefix)
            for part, variable in places.items()
            if spec.satisfies(f"+{part}")
        ]
        if spec.satisfies("+cuda"):
            arguments += [
                self.define("CUDAToolkit_ROOT", spec["cuda"].prefix),
                self.define_from_variant("CMAKE_CUDA_ARCHITECTURES", "cuda_arch"),
            ]
        return arguments
