# Builds folder trees of fake libraries below `root`, and runs both searches on them. Each search
# starts from an empty environment, and leaves what it printed in `output` and its `status`.
cmake_minimum_required(VERSION 3.22)

file(MAKE_DIRECTORY ${SCRATCH})
file(REAL_PATH ${SCRATCH} SCRATCH)
set(root ${SCRATCH}/root)

function(clear_root)
  file(REMOVE_RECURSE ${root})
endfunction()

function(install_nvshmem fake include lib)
  file(WRITE ${root}/${include}/non_abi/nvshmem_version.h
    "#define NVSHMEM_VENDOR_MAJOR_VERSION 3\n#define NVSHMEM_VENDOR_MINOR_VERSION 2\n"
    "#define NVSHMEM_VENDOR_PATCH_VERSION 5\n")
  file(MAKE_DIRECTORY ${root}/${lib})
  file(COPY_FILE ${fake} ${root}/${lib}/libnvshmem_host.so.3)
  file(COPY_FILE ${PLUGIN} ${root}/${lib}/nvshmem_bootstrap_uid.so.3)
endfunction()

function(install_nccl fake prefix)
  file(WRITE ${root}/${prefix}/include/nccl.h
    "#define NCCL_MAJOR 2\n#define NCCL_MINOR 28\n#define NCCL_PATCH 9\n")
  file(MAKE_DIRECTORY ${root}/${prefix}/lib)
  file(COPY_FILE ${fake} ${root}/${prefix}/lib/libnccl.so.2)
endfunction()

find_program(env env REQUIRED)
macro(run_with environment)
  execute_process(COMMAND ${env} -i ${environment} ${ARGN} WORKING_DIRECTORY ${SCRATCH}
                  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
endmacro()

macro(configure environment)
  file(REMOVE_RECURSE ${SCRATCH}/build)
  run_with("${environment}" ${CMAKE_COMMAND} -G ${GENERATOR} -DCMAKE_MAKE_PROGRAM=${MAKE_PROGRAM}
    -S ${CMAKE_CURRENT_LIST_DIR}/project -B ${SCRATCH}/build -DCMAKE_SYSROOT=${root} ${ARGN})
endmacro()

# A sanitizer must not mind the preloaded fakes.
macro(probe environment)
  run_with("${environment}" ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 ${PROBE} ${ARGN})
endmacro()

# The last search ended with `wanted_status`, and printed each of the texts that follow.
function(expect wanted_status)
  string(REGEX REPLACE "[ \n]+" " " unwrapped "${output}")
  if(NOT status EQUAL wanted_status)
    message(SEND_ERROR "the status is ${status}, not ${wanted_status}:\n${output}")
  endif()
  foreach(text IN LISTS ARGN)
    string(FIND "${unwrapped}" "${text}" at)
    if(at LESS 0)
      message(SEND_ERROR "\"${text}\" is missing from:\n${output}")
    endif()
  endforeach()
endfunction()

function(expect_build_finds lib environment)
  configure("${environment}" -DGRIDLOOM_NVSHMEM=ON)
  expect(0 "NVSHMEM: 3.2.5 at ${root}/${lib} ")
endfunction()

# The build and the run both choose the NVSHMEM in `lib`.
function(expect_both_find lib environment)
  expect_build_finds(${lib} "${environment}")
  probe("${environment}" under ${root})
  expect(0 "library ${root}/${lib}/libnvshmem_host.so.3")
endfunction()
