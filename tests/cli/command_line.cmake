program_test(cli.version RANKS 0 RUN gridloom_cli --version CHECK prints EXPECT "^gridloom [0-9]+")
program_test(cli.help RANKS 0 RUN gridloom_cli bench halo --help CHECK prints EXPECT "--width")
program_test(cli.info RANKS 0 RUN gridloom_cli info CHECK prints EXPECT "MPI.*GRIDLOOM_SYNC")
program_test(cli.info_json RANKS 2 RUN gridloom_cli info --json CHECK info_json)
if(GRIDLOOM_GPU STREQUAL "hip")
  program_test(cli.info_hip RANKS 0 RUN gridloom_cli info
    CHECK prints EXPECT "HIP [^\n]*never run on an AMD GPU")
endif()

set(quick --samples 1 --budget 0)

program_test(cli.table RANKS 2 RUN gridloom_cli bench transpose --size 16 ${quick}
  CHECK prints EXPECT "every cell correct.*gridloom.*copy limit.*MPI_Alltoallv")
program_test(cli.spellings RANKS 2
  RUN gridloom_cli bench transpose --size 010^3 --grid AUTO --memory CPU --buffers In_Place
      --order Contiguous --element-bytes 4B --chunk-bytes 64KiB --delay 2ms --samples +1 --budget 0s
  CHECK prints EXPECT "10x10x10, grid [^\n]*4-byte elements, contiguous order, in-place[^\n]* 2000 us")
program_test(cli.unknown_variable RANKS 3
  RUN gridloom_cli bench halo --size 8 --sync signal,barrier --no-baseline ${quick}
  CHECK warns EXPECT "GRIDLOOM_TIMOUT is not a setting.*did you mean GRIDLOOM_TIMEOUT")
set_property(TEST cli.unknown_variable APPEND PROPERTY ENVIRONMENT
  GRIDLOOM_TIMOUT=20 GRIDLOOM_ROOT=/opt GRIDLOOM_TUNE_FILE=unused GRIDLOOM_CHUNK_BYTES=64M)
program_test(cli.no_baseline RANKS 0 RUN gridloom_cli bench halo --size 8 --no-baseline ${quick}
  CHECK prints EXPECT "copy limit[^\n]*\n$")
program_test(cli.wide_halo RANKS 4
  RUN gridloom_cli bench halo --size 3 --grid 1x4 --width 2 ${quick}
  CHECK prints EXPECT "no MPI baseline: the halo is wider than a neighbour")
program_test(cli.shared_gpu RANKS 2
  RUN gridloom_cli_standin bench transpose --memory device --size 8 ${quick}
  CHECK prints EXPECT "pinned host memory.*2 ranks share one GPU")
program_test(cli.synchronised_puts RANKS 3
  RUN gridloom_cli_standin bench halo --memory device --size 2 --width 3 --no-mpi-baseline ${quick}
  CHECK prints EXPECT "every cell correct.*host-synchronised puts[^\n]*\n$")
program_test(cli.no_puts RANKS 2
  RUN gridloom_cli_standin bench transpose --memory device --size 8 --transport mpi
      --ranks-per-node 1 ${quick}
  CHECK prints EXPECT "staging [1-9].*no host-synchronised baseline")

# Each sweep checks its own cells. EXPECT is its number of cases.
function(sweep_tests prefix program memory)
  set(options --memory ${memory} --json ${quick})
  program_test(${prefix}.transpose_layouts RANKS 4 CHECK bench_json EXPECT 12 ${ARGN}
    RUN ${program} bench transpose ${options}
        --size 13x70x9,2x1x3 --grid 1x4,2x2,4x1 --order natural,contiguous)
  program_test(${prefix}.transpose_elements RANKS 2 CHECK bench_json EXPECT 15 ${ARGN}
    RUN ${program} bench transpose ${options}
        --size 67x9x11 --order contiguous --element-bytes 1,2,4,8,16 --buffers array,own,in-place)
  program_test(${prefix}.transpose_routes RANKS 4 CHECK bench_json EXPECT 6 ${ARGN}
    RUN ${program} bench transpose ${options}
        --size 12 --grid 2x2 --sync signal,barrier --ranks-per-node 0,1,2 --chunk-bytes 4096
        --transport mpi)
  program_test(${prefix}.delay RANKS 3 CHECK bench_json EXPECT 4 ${ARGN}
    RUN ${program} bench transpose ${options} --size 9 --sync signal,barrier --delay 0,2000)
  program_test(${prefix}.halo RANKS 6 CHECK bench_json EXPECT 16 ${ARGN}
    RUN ${program} bench halo ${options} --size 7x13x14 --element-bytes 4
        --grid 2x3,6x1 --width 1,2 --fields 1,3 --buffers array,own)
  program_test(${prefix}.halo_variants RANKS 4 CHECK bench_json EXPECT 6 ${ARGN}
    RUN ${program} bench halo ${options} --size 7x5x3 --width 1,2 --variant sum,unlike,walls)
  program_test(${prefix}.reduce RANKS 3 CHECK prints EXPECT library_over_limit ${ARGN}
    RUN ${program} bench reduce ${options} --size 7x13x14 --axes xyz,xy,z --width 0,1)
endfunction()

sweep_tests(cli.host gridloom_cli host)
sweep_tests(cli.standin gridloom_cli_standin device)
if(NOT GRIDLOOM_GPU STREQUAL "none")
  sweep_tests(cli.gpu gridloom_cli device GPU)
else()
  refusal_test(cli.refuses_device "needs a GPU" gridloom_cli bench halo --memory device)
endif()

set(transpose gridloom_cli bench transpose)
refusal_test(cli.refuses_no_benchmark "fft or reduce" gridloom_cli bench)
refusal_test(cli.refuses_unknown_option "not expected: --fast" ${transpose} --fast)
refusal_test(cli.refuses_size "--size 8x8 is not valid" ${transpose} --size 16,8x8)
refusal_test(cli.refuses_grid "needs 6 ranks, but the job has 2" ${transpose} --grid 2x3)
refusal_test(cli.refuses_element "--element-bytes: 3" ${transpose} --element-bytes 3)
refusal_test(cli.refuses_delay "--delay = .-5. is not valid: it must not be negative" ${transpose} --delay=-5)
refusal_test(cli.refuses_sync "signal, barrier" ${transpose} --sync fence)
refusal_test(cli.refuses_halo_in_place "--buffers = .in-place. is not valid"
  gridloom_cli bench halo --buffers in-place)
refusal_test(cli.finds_wrong_cell "wrong value in cell .8, 6, 5. of field 0 on rank 1"
  cli_wrong_cell)

set(every_type --type float32,float64,complex64,complex128)
program_test(cli.host.fft RANKS 4 CHECK prints EXPECT "complex128[^\n]*staged[^\n]*cell correct"
  RUN gridloom_cli bench fft --size 10x7x9 --grid 1x4,2x2 --strategy fused,staged ${every_type}
      ${quick})
program_test(cli.host.fft_adjoints RANKS 2 CHECK prints EXPECT "adjoint of[^\n]*correct.*no adjoint"
  RUN gridloom_cli bench fft --size 10x7x9 --modes all,6x4x5,7x7x9 --type float64,complex64
      --variant adjoint ${quick})
program_test(cli.standin.fft RANKS 1 CHECK prints EXPECT "float32.*cuFFT 3D.*complex128.*cuFFT 3D"
  RUN gridloom_cli_standin bench fft --memory device --size 7x6x5 ${every_type} ${quick})
