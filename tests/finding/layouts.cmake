# Every way of installing NVSHMEM is found by the build, and those of the active environment at run
# time too.
include(${CMAKE_CURRENT_LIST_DIR}/trees.cmake)

function(try_split_layout include lib)
  clear_root()
  install_nvshmem(${RIGHT} ${include} ${lib})
  file(MAKE_DIRECTORY ${root}/python/bin ${root}/python/shims)
  if(runs_find_it)
    expect_both_find(${lib} "${ARGN}")
  else()
    expect_build_finds(${lib} "${ARGN}")
    probe("${ARGN}" under ${root})
    expect(1 "found no NVSHMEM")
  endif()
endfunction()

function(try_layout prefix)
  try_split_layout(${prefix}/include ${prefix}/lib ${ARGN})
endfunction()

set(site lib/python3.12/site-packages)
set(wheel ${site}/nvidia/nvshmem)
set(sdk opt/nvidia/hpc_sdk/Linux_x86_64)

set(runs_find_it TRUE)
try_layout(anywhere NVSHMEM_HOME=${root}/anywhere)
try_split_layout(anywhere/include anywhere/lib64 NVSHMEM_HOME=${root}/anywhere)
try_layout(anywhere LD_LIBRARY_PATH=${root}/elsewhere:${root}/anywhere/lib)
try_layout(target/nvidia/nvshmem PYTHONPATH=${root}/target)
try_layout(venv/${wheel} VIRTUAL_ENV=${root}/venv)
try_layout(conda/${wheel} CONDA_PREFIX=${root}/conda)
try_layout(conda CONDA_PREFIX=${root}/conda)

set(runs_find_it FALSE)
try_layout(anywhere CMAKE_PREFIX_PATH=${root}/anywhere)
try_layout(python/${wheel} PATH=${root}/python/bin)
try_layout(python/lib/python3/dist-packages/nvidia/nvshmem PATH=${root}/python/bin)
try_layout(python/versions/3.12.1/${wheel} PATH=${root}/python/shims)
try_layout(home/.local/${wheel} HOME=${root}/home)
try_layout(usr/local)
try_layout(usr/local/nvshmem)
try_split_layout(usr/include/nvshmem_10 usr/lib/x86_64-linux-gnu/nvshmem/10)
try_split_layout(usr/include/nvshmem_10 usr/lib64/nvshmem/10)
try_split_layout(usr/include usr/lib/aarch64-linux-gnu)
try_layout(sdk/comm_libs/nvshmem NVHPC_ROOT=${root}/sdk)
try_layout(${sdk}/25.9/comm_libs/10.1/nvshmem)
try_layout(${sdk}/25.9/comm_libs/nvshmem)

# The newest SDK wins, and NVSHMEM_HOME wins over that.
install_nvshmem(${RIGHT} ${sdk}/25.11/comm_libs/nvshmem/include ${sdk}/25.11/comm_libs/nvshmem/lib)
expect_build_finds(${sdk}/25.11/comm_libs/nvshmem/lib "")
install_nvshmem(${RIGHT} mine/include mine/lib)
expect_both_find(mine/lib NVSHMEM_HOME=${root}/mine)

# A run takes the wheel of the first python3 that has one, in an absolute folder of the PATH.
foreach(python first second)
  install_nvshmem(${RIGHT} ${python}/${wheel}/include ${python}/${wheel}/lib)
  file(WRITE ${root}/${python}/bin/python3 "")
  file(CHMOD ${root}/${python}/bin/python3 PERMISSIONS OWNER_READ OWNER_EXECUTE)
endforeach()
set(path PATH=root/second/bin:${root}/python/bin:${root}/first/bin:${root}/second/bin)
probe(${path} under ${root})
expect(0 "library ${root}/first/${wheel}/lib/")
file(REMOVE_RECURSE ${root}/first/lib)
probe(${path} under ${root})
expect(0 "library ${root}/second/${wheel}/lib/")
probe(PATH=root/second/bin:${root}/first/bin under ${root})
expect(1 "found no NVSHMEM")

# The run finds what the build was told of.
install_nvshmem(${RIGHT} include built)
probe("" under ${root})
expect(0 "library ${root}/built/")

# A module that the process has loaded shows which Python is running.
install_nvshmem(${RIGHT} hidden/${wheel}/include hidden/${wheel}/lib)
file(COPY_FILE ${RIGHT} ${root}/hidden/${site}/module.so)
probe(LD_PRELOAD=${root}/hidden/${site}/module.so nvshmem)
expect(0 "library ${root}/hidden/${wheel}/lib/")

# A library that is already loaded wins. Its plugin loads with no variable set, and the workaround
# for its version is announced once.
probe("NVSHMEM_HOME=${root}/mine;LD_PRELOAD=${root}/built/libnvshmem_host.so.3" nvshmem)
expect(0 "library ${root}/built/" "version 3.2.5" "plugin ${root}/built/" "granularity 2147483648")
string(REGEX MATCHALL "can crash" notices "${output}")
if(NOT notices STREQUAL "can crash")
  message(SEND_ERROR "there should be one notice:\n${output}")
endif()

install_nccl(${RIGHT} venv/${site}/nvidia/nccl)
configure(VIRTUAL_ENV=${root}/venv -DGRIDLOOM_NCCL=ON)
expect(0 "NCCL: 2.28.9 at ${root}/venv/${site}/nvidia/nccl/lib")
probe(VIRTUAL_ENV=${root}/venv nccl)
expect(0 "library ${root}/venv/${site}/nvidia/nccl/lib/")
