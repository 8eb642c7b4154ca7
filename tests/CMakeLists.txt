find_package(GTest REQUIRED)

add_subdirectory(standin)
add_subdirectory(unit)

# The MPI suites are compiled once, and linked to the real library and to the stand-in.
file(GLOB suites CONFIGURE_DEPENDS conformance/*_test.cpp faults/*_test.cpp fft/*_test.cpp)
list(FILTER suites EXCLUDE REGEX "/guest_test[.]cpp$")
add_library(gridloom_suites OBJECT ${suites}
  faults/scarcity.cpp support/main.cpp support/mpi_calls.cpp support/team.cpp)
target_include_directories(gridloom_suites PRIVATE .)
# Most loops over cells are in gridloom_trials, so optimising the suites would only cost time.
target_compile_options(gridloom_suites PRIVATE -O0)
set_source_files_properties(conformance/huge_test.cpp io/file_test.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(gridloom_suites
  PRIVATE gridloom_trials gridloom_internal gridloom_warnings GTest::gtest)
if(GRIDLOOM_HAS_NVSHMEM)
  target_sources(gridloom_suites PRIVATE conformance/guest_test.cpp)
  target_link_libraries(gridloom_suites PRIVATE gridloom_nvshmem_headers)
endif()

add_executable(gridloom_tests $<TARGET_OBJECTS:gridloom_suites>)
target_include_directories(gridloom_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src/device/${GRIDLOOM_GPU})
target_link_libraries(gridloom_tests PRIVATE gridloom_trials gridloom_internal GTest::gtest)
if(GRIDLOOM_GPU STREQUAL "cuda")
  target_sources(gridloom_tests PRIVATE support/gpu_vendor.cu conformance/cuda/rdma_test.cpp)
elseif(GRIDLOOM_GPU STREQUAL "hip")
  gridloom_add_hip_source(gridloom_tests support/gpu_vendor.cu)
else()
  target_sources(gridloom_tests PRIVATE support/gpu_none.cpp)
endif()

add_executable(gridloom_standin_tests $<TARGET_OBJECTS:gridloom_suites>)
target_link_libraries(gridloom_standin_tests PRIVATE gridloom_trials gridloom_standin GTest::gtest)

# Lets Open MPI 4 and 5 run as root, oversubscribed and unbound. MPICH does so anyway.
set(GRIDLOOM_MPI_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  PRTE_MCA_hwloc_default_binding_policy=none)

set(program_host $<TARGET_FILE:gridloom_tests> --memory=host)
set(program_standin $<TARGET_FILE:gridloom_standin_tests> --memory=device)

# `calls` leaves out what no route or sync mode can change, and `small` the large arrays too.
set(suite_all "-Slow.*:Scarcity.*:Stopped.*:Tuner.*:Reports.*")
set(suite_calls "${suite_all}:Arguments.*:Settings.*:Layouts.*:Routes.*:Files.*:Gathers.*:Migrations.*")
set(suite_small "${suite_calls}:Large.*")
set(suite_core "Transposes.*:Halos.*:Overlap.*:Layouts.*:Streams.*:Graphs.*:Lifetimes.Create*")
string(APPEND suite_core ":Windows.*:Ffts.*:*.RandomStrides*")
set(suite_copies "Large.*:*.Random*:Overlap.*")
set(suite_huge "Slow.MoreThan*:Slow.Block*")
set(suite_block "Slow.Block*")
set(suite_leaks "Slow.NoLeaks*")

# Registers one run of the MPI suites as PROGRAM.NAME. `percent` scales the repetition counts, and
# further arguments are settings such as GRIDLOOM_SYNC=barrier.
function(gridloom_add_run program name ranks suite percent)
  add_test(NAME ${program}.${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
            ${program_${program}} --repeat-percent=${percent} --gtest_filter=${suite_${suite}})
  set(environment ${GRIDLOOM_MPI_ENVIRONMENT} ${GRIDLOOM_STANDIN_NVSHMEM} ${ARGN})
  set_tests_properties(${program}.${name} PROPERTIES
    ENVIRONMENT "${environment}" PROCESSORS ${ranks} TIMEOUT 300)
  if(suite_${suite} MATCHES "^Slow")
    set_tests_properties(${program}.${name} PROPERTIES LABELS slow RUN_SERIAL ON TIMEOUT 1800)
  endif()
endfunction()

set(network GRIDLOOM_RANKS_PER_NODE=1)
set(two_per_node GRIDLOOM_RANKS_PER_NODE=2)
set(four_per_node GRIDLOOM_RANKS_PER_NODE=4)
set(time_sliced GRIDLOOM_STANDIN_TIME_SLICED=1)
set(own_gpus GRIDLOOM_STANDIN_OWN_GPUS=1)
# On a device, `auto` prefers NVSHMEM and then NCCL.
set(mpi GRIDLOOM_TRANSPORT=mpi)

gridloom_add_run(host direct.signal 6 all 50 GRIDLOOM_SYNC=signal)
gridloom_add_run(host direct.barrier 4 calls 30 GRIDLOOM_SYNC=barrier)
gridloom_add_run(standin direct.signal 4 all 20 GRIDLOOM_SYNC=signal)
gridloom_add_run(standin direct.barrier 4 calls 10 GRIDLOOM_SYNC=barrier)

foreach(mode signal barrier)
  set(sync GRIDLOOM_SYNC=${mode})
  gridloom_add_run(host two_per_node.${mode} 4 calls 20 ${sync} ${two_per_node})
  gridloom_add_run(host four_per_node.${mode} 6 core 20 ${sync} ${four_per_node})
  gridloom_add_run(host network.${mode} 4 calls 20 ${sync} ${network})
  gridloom_add_run(host tiny_chunks.${mode} 4 core 10 ${sync} ${network} GRIDLOOM_CHUNK_BYTES=64)
  gridloom_add_run(host threads.${mode} 2 copies 20 ${sync} GRIDLOOM_THREADS=2)
  gridloom_add_run(standin time_sliced.${mode} 4 small 10 ${sync} ${time_sliced})
  gridloom_add_run(standin two_per_node.${mode} 4 small 10 ${sync} ${two_per_node} ${mpi})
endforeach()
gridloom_add_run(standin network.signal 4 calls 10 GRIDLOOM_SYNC=signal ${network} ${mpi})
gridloom_add_run(standin network.barrier 4 core 10 GRIDLOOM_SYNC=barrier ${network} ${mpi})
# The quick tests have each of these routes and modes in other runs.
set_tests_properties(host.direct.barrier host.two_per_node.barrier host.four_per_node.barrier
  host.network.signal host.network.barrier standin.direct.barrier standin.two_per_node.barrier
  standin.time_sliced.signal standin.time_sliced.barrier standin.network.signal
  standin.network.barrier PROPERTIES LABELS slow)
set(suite_brief "*.Random*:Overlap.Finish*:Graphs.*:Refusals.ShortIn*:Absence.ATimeout*")
gridloom_add_run(standin time_sliced.brief 3 brief 5 ${time_sliced} GRIDLOOM_SYNC=barrier)

if(GRIDLOOM_HAS_NVSHMEM)
  set(nvshmem
    ${GRIDLOOM_STANDIN_NVSHMEM} GRIDLOOM_TRANSPORT=nvshmem CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25)
  set(mapped_pairs GRIDLOOM_STANDIN_NVSHMEM_NODE=2 ${two_per_node})
  set(suite_vendor "OneSlot.*:Nvshmem.*:Refusals.*:Absence.*:Misuse.*:Streams.*:Graphs.*:Windows.*:*.Random*")
  string(APPEND suite_vendor ":Ffts.Pack*:Ffts.Reuse*")
  set(suite_chunked "*.Random*:*.SeveralFields:Overlap.Finish*:Graphs.*:Refusals.ShortIn*")
  set(suite_guest "Guest.*")
  set(suite_fallback "Nvshmem.*TimeSlices")
  gridloom_add_run(standin nvshmem.signal 4 vendor 5 ${nvshmem} ${network})
  gridloom_add_run(standin nvshmem.mixed.barrier 4 vendor 5
    ${nvshmem} ${mapped_pairs} GRIDLOOM_SYNC=barrier)
  set_tests_properties(standin.nvshmem.mixed.barrier PROPERTIES LABELS slow)
  gridloom_add_run(standin nvshmem.chunked.mixed.signal 4 chunked 5
    ${nvshmem} ${mapped_pairs} GRIDLOOM_CHUNK_BYTES=512 GRIDLOOM_FLUSH=always)
  gridloom_add_run(standin nvshmem.chunked.barrier 3 chunked 5
    ${nvshmem} GRIDLOOM_CHUNK_BYTES=512 GRIDLOOM_SYNC=barrier)
  # Version 3.4.5 is the last in which the library knows when a put keeps its order.
  set(suite_networks "Networks.*")
  gridloom_add_run(standin nvshmem.networks 3 networks 5 ${nvshmem} ${own_gpus}
    ${GRIDLOOM_STANDIN_NCCL} GRIDLOOM_STANDIN_NVSHMEM_VERSION=3.4.5)
  gridloom_add_run(standin nvshmem.flushed 4 chunked 5 ${nvshmem} ${own_gpus} ${mapped_pairs}
    GRIDLOOM_STANDIN_GPU=ampere NVSHMEM_REMOTE_TRANSPORT=libfabric GRIDLOOM_CHUNK_BYTES=2048)
  set(suite_free_memory "NvshmemHeap.*FreeMemory")
  set(suite_heap_limit "NvshmemHeap.*Limit")
  set(suite_fixed_heap "NvshmemHeap.AFixed*")
  set(granule NVSHMEM_CUMEM_GRANULARITY=16M)
  gridloom_add_run(standin nvshmem.heap.free_memory 2 free_memory 5 ${nvshmem} ${own_gpus} ${granule})
  gridloom_add_run(standin nvshmem.heap.limit 2 heap_limit 5 ${nvshmem} ${granule}
    NVSHMEM_MAX_MEMORY_PER_GPU=128M)
  gridloom_add_run(standin nvshmem.heap.fixed 2 fixed_heap 5 ${nvshmem}
    NVSHMEM_DISABLE_CUDA_VMM=1 NVSHMEM_SYMMETRIC_SIZE=16M)
  gridloom_add_run(standin nvshmem.guest 4 guest 5 ${nvshmem} ${mapped_pairs})
  gridloom_add_run(standin nvshmem.fallback 3 fallback 5 ${time_sliced})
  add_test(NAME standin.nvshmem.stranded
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/stranded_job.sh NeverCalls
            ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} ${program_standin})
  set_tests_properties(standin.nvshmem.stranded PROPERTIES
    ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT};${nvshmem};${network};GRIDLOOM_SYNC=barrier")
endif()

# AMD's signals lie in pinned memory, which its kernels find at other addresses.
set(amd GRIDLOOM_STANDIN_GPU=amd)
set(suite_signals "*.Random*:Overlap.*:Graphs.*:Windows.*:Refusals.*:Absence.*:Large.Halo")
gridloom_add_run(standin amd.direct 4 signals 5 ${amd})

if(GRIDLOOM_HAS_NCCL)
  set(nccl ${GRIDLOOM_STANDIN_NCCL} GRIDLOOM_TRANSPORT=nccl)
  set(suite_nccl "OneSlot.*:Nccl.*:Refusals.*:Misuse.*:Streams.*:Graphs.*:*.Random*:Ffts.Pack*")
  set(suite_rounds "*.Random*:*.SeveralFields:Overlap.Finish*:Graphs.*:Refusals.ShortIn*")
  if(GRIDLOOM_HAS_NVSHMEM)
    set(suite_choice "Choice.*")
    gridloom_add_run(standin choice 2 choice 5 ${GRIDLOOM_STANDIN_NCCL} ${own_gpus}
      GRIDLOOM_TEST_PLUGIN=$<TARGET_FILE:gridloom_standin_nccl>)
  endif()
  gridloom_add_run(standin nccl 4 nccl 5 ${nccl} ${network})
  gridloom_add_run(standin nccl.amd.chunked 4 rounds 5 ${nccl} ${amd} ${two_per_node}
    GRIDLOOM_CHUNK_BYTES=2048)
endif()

gridloom_add_run(host ranks_1 1 calls 50)
gridloom_add_run(host ranks_2 2 calls 50)
gridloom_add_run(host ranks_7 7 core 20 GRIDLOOM_RANKS_PER_NODE=3)
gridloom_add_run(host ranks_12.direct 12 core 10)
gridloom_add_run(host ranks_12.four_per_node 12 core 10 GRIDLOOM_SYNC=barrier ${four_per_node})
set_tests_properties(host.ranks_12.direct host.ranks_12.four_per_node PROPERTIES LABELS slow)
gridloom_add_run(standin ranks_1 1 core 20)
gridloom_add_run(standin unmappable 3 core 10 GRIDLOOM_STANDIN_UNMAPPABLE=all ${mpi})

gridloom_add_run(host huge.direct 2 huge 100)
gridloom_add_run(host huge.network 2 block 100 ${network})
set(suite_sums "Slow.Sums*")
gridloom_add_run(standin staggered_sums 18 sums 100 ${mpi})
set(suite_breaks "Slow.GpuFftsBreak*")
gridloom_add_run(standin breaks 2 breaks 100)
gridloom_add_run(host leaks 3 leaks 100 ${two_per_node})
gridloom_add_run(standin leaks 3 leaks 100 ${two_per_node} ${mpi})

if(NOT GRIDLOOM_UCX_ABSENCE)
  include(ucx/runs.cmake)
endif()
add_subdirectory(hosts)
add_subdirectory(io)
add_subdirectory(tune)

include(faults/runs.cmake)
include(bootstrap/runs.cmake)

add_subdirectory(fft)
add_subdirectory(threads)
gridloom_compile_by_folder(gridloom_suites)
gridloom_add_subdirectories(frontends)
add_subdirectory(finding)
add_subdirectory(fuzz)
add_subdirectory(layers)
add_subdirectory(model)
if(GRIDLOOM_BUILD_CLI AND GRIDLOOM_BUILD_EXAMPLES)
  add_subdirectory(cli)
endif()
add_subdirectory(docs)
