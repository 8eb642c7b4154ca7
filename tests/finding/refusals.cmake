# Libraries that will not do are passed over, and a search that fails says why.
include(${CMAKE_CURRENT_LIST_DIR}/trees.cmake)

clear_root()
configure("")
expect(0 "NVSHMEM: not built: found no NVSHMEM for CUDA 10" "NCCL: not built: found no NCCL")
configure("" -DGRIDLOOM_NVSHMEM=ON)
expect(1 "GRIDLOOM_NVSHMEM=ON, but found no NVSHMEM" "nvidia-nvshmem-cu10" "NVSHMEM_HOME")
configure("" -DGRIDLOOM_NCCL=ON)
expect(1 "GRIDLOOM_NCCL=ON, but found no NCCL")
configure("" -DGRIDLOOM_NVSHMEM=ON -DGRIDLOOM_GPU=none)
expect(1 "GRIDLOOM_NVSHMEM=ON, but this build has no CUDA")

# Another major version of CUDA.
install_nvshmem(${WRONG} wrong/include wrong/lib)
install_nccl(${WRONG} wrong)
set(home NVSHMEM_HOME=${root}/wrong NCCL_HOME=${root}/wrong)
set(wrong ${root}/wrong/lib/libnvshmem_host.so.3)
configure("${home}" -DGRIDLOOM_NVSHMEM=ON)
expect(1 "${wrong} is built for CUDA 11, not 10")
probe("${home}" under ${root})
expect(1 "unsupported: " "${wrong} is built for CUDA 11, not 10" "looked in $NVSHMEM_HOME/lib*")
configure("${home}" -DGRIDLOOM_NCCL=ON)
expect(1 "libnccl.so.2 is built for CUDA 11, not 10")
probe("${home}" nccl)
expect(1 "unsupported: " "libnccl.so.2 is built for CUDA 11, not 10")

# With its marker compressed away, the names in its CUDA runtime still give it away.
install_nvshmem(${UNMARKED} unmarked/include unmarked/lib)
configure(NVSHMEM_HOME=${root}/unmarked -DGRIDLOOM_NVSHMEM=ON)
expect(1 "is built for CUDA 12, not 10")
probe(NVSHMEM_HOME=${root}/unmarked under ${root})
expect(1 "is built for CUDA 12, not 10")

# The same folder, as it is seen from where each search runs.
set(wheel lib/python3.12/site-packages/nvidia/nvshmem)
install_nvshmem(${RIGHT} near/${wheel}/include near/${wheel}/lib)
file(MAKE_DIRECTORY ${root}/near/bin)
file(RELATIVE_PATH near ${CMAKE_CURRENT_LIST_DIR}/project ${root}/near)
configure("PATH=${near}/bin;VIRTUAL_ENV=${near};NVSHMEM_HOME=${near}/${wheel}" -DGRIDLOOM_NVSHMEM=ON)
expect(1 "found no NVSHMEM" "absolute path")
probe("PATH=root/near/bin;VIRTUAL_ENV=root/near;NVSHMEM_HOME=root/near/${wheel}" under ${root})
expect(1 "found no NVSHMEM" "absolute path")

install_nvshmem(${RIGHT} conda/include conda/lib)
list(APPEND home CONDA_PREFIX=${root}/conda)
expect_both_find(conda/lib "${home}")
configure("" -DGRIDLOOM_NVSHMEM=OFF)
expect(0 "NVSHMEM: not built: GRIDLOOM_NVSHMEM=OFF")

# No second copy is loaded beside a wrong one.
probe(LD_PRELOAD=${wrong} under ${root})
expect(1 "unsupported: this process has already loaded NVSHMEM" "CUDA 11, not 10")

# The build passes over a library without headers, and the run one that does not load.
file(REMOVE_RECURSE ${root}/wrong/include)
file(WRITE ${wrong} "not a library")
expect_both_find(conda/lib "${home}")
