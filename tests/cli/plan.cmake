add_executable(cli_true_forecast true_forecast.cpp $<TARGET_OBJECTS:gridloom_cli_objects>)
target_include_directories(cli_true_forecast PRIVATE ${cli_dir} ..)
target_link_libraries(cli_true_forecast PRIVATE gridloom_standin gridloom_warnings)
program_test(cli.plan.is_true RANKS 6 RUN cli_true_forecast)
if(GRIDLOOM_HAS_NVSHMEM AND GRIDLOOM_HAS_NCCL)
  program_test(cli.plan.counts_launches RANKS 4 RUN cli_true_forecast nvshmem nccl)
  set_property(TEST cli.plan.counts_launches APPEND PROPERTY ENVIRONMENT
    ${GRIDLOOM_STANDIN_NVSHMEM} ${GRIDLOOM_STANDIN_NCCL} GRIDLOOM_STANDIN_OWN_GPUS=1)
endif()

# Open MPI cannot start with this setting, so these also show that the command never starts it.
function(plan_test name check expect)
  program_test(cli.plan.${name} RANKS 0 CHECK ${check} EXPECT "${expect}"
    RUN gridloom_cli plan ${ARGN})
  set_property(TEST cli.plan.${name} APPEND PROPERTY ENVIRONMENT OMPI_MCA_pml=absent)
endfunction()

set(million transpose --size 4096 --ranks 1048576 --rank 1025 --from 1 --to 2 --ranks-per-node 8)
plan_test(json plan_json "" ${million} --json)
plan_test(summary prints "1024x1024 ranks.*direct +7 .*network +1016 .*and 1015 more" ${million})
plan_test(full prints "rank 2047, network.*rank 1024, direct" ${million} --full)
plan_test(billion_ranks prints "network +8 " halo --size 65536 --grid 32768x32768 --rank 1073741823)
plan_test(walls prints "network +2 " halo --grid 4x4 --walls 1,2 --faces-only)
plan_test(empty_rank prints "nothing to move" transpose --size 2x2 --grid 3 --rank 2)
plan_test(spellings prints "axis 1 to axis 2.*256x256x256 cells of 1 KiB.* 10x10 ranks.*rank 10 owns"
  transpose --size 256³ --ranks 0100 --grid 10X10 --rank 010 --from y --to Z --element-bytes 1k
  --ranks-per-node 1e1 --transport MPI)
plan_test(ucx prints "remote keys +1016\n" ${million} --transport ucx)
# Each of 1016 peers has 256 bytes of words, and a slot each way for a header and two blocks.
plan_test(nvshmem prints "signal words +5248\n.*staging +2.729 MiB"
  ${million} --transport nvshmem --memory device)
plan_test(nccl prints "signal words +168\n.*staging +2.729 MiB"
  ${million} --transport nccl --memory device)

# The most messages, launches, MiB across nodes and MiB of staging, from X to Y plus from Y to Z.
set(gpus --ranks-per-node 8 --memory device --transport nvshmem)
plan_test(scale.4096_on_1024 plan_totals "1016|2200|508|129" transpose --size 4096 --ranks 1024 ${gpus})
plan_test(scale.2048_on_64 plan_totals "896|2000|896|129" transpose --size 2048 --ranks 64 ${gpus})
plan_test(scale.1024_on_512 plan_totals "63|130|16|32" transpose --size 1024 --ranks 512 ${gpus})
# With blocks of 4 MiB for 255 peers, messages keep their 512 KiB.
plan_test(scale.8192_on_4096 plan_totals "2200|5000|1532|384"
  transpose --size 8192 --grid 256x16 ${gpus})
plan_test(scale.cores plan_totals "62|0|9|4"
  transpose --size 1536 --ranks 3072 --ranks-per-node 96 --rank 64)
# 32 MiB stay, and 32 MiB go to the other rank.
plan_test(speeds prints "Predicted by a model: 67.1 ms.* 0.5 to the network.*7 for a message"
  transpose --size 256 --grid 2x1 --network-rate 0.5 --message-time 7us)

set(fft fft --size 2048 --grid 64x8 --ranks-per-node 8)
plan_test(fft prints "step 1  fused .* 0 mapped and 63 network peers.*step 2  fused .* 7 mapped and 0"
  ${fft})
plan_test(fft_json prints "\"launches\": [1-9].*\"predicted_seconds\": .*\"fused_exchanges\": 2"
  ${fft} --type float32 --memory device --transport nvshmem --json)
plan_test(fft_on_a_million_ranks prints "1024x1024 ranks" fft --size 8192 --ranks 1048576)

plan_test(refuses_fft_peers refuses "too large" fft --size 1000000x1000000 --ranks 1000000)
plan_test(refuses_fft_chunks refuses "more ranks" fft --size 30000 --grid 2x1)
plan_test(refuses_host refuses "nccl needs --memory device" halo --ranks 2 --transport nccl)
plan_test(refuses_no_operation refuses "transpose, halo or fft")
plan_test(refuses_no_ranks refuses "--grid or --ranks" halo)
plan_test(refuses_size refuses "--size = .8x0. is not valid" halo --size 8x0 --ranks 2)
plan_test(refuses_grid refuses "--grid 4 is not valid" halo --grid 4)
plan_test(refuses_other_ranks refuses "has 6 ranks, but --ranks is 4" halo --grid 2x3 --ranks 4)
plan_test(refuses_rank refuses "--rank 6 must be from 0 to 5" halo --grid 2x3 --rank 6)
plan_test(refuses_axis refuses "--to 3 must be from 0 to 2" transpose --ranks 2 --to 3)
plan_test(refuses_transport refuses "auto, mpi, ucx" halo --ranks 2 --transport pigeon)
plan_test(refuses_peers refuses "about 1000000 blocks.*too large"
  transpose --size 1000000x1000000 --ranks 1000000)
plan_test(refuses_wide_halo refuses "smaller --width" halo --size 4096 --ranks 4096^2 --width 1024)
plan_test(refuses_comma refuses "comma may mark thousands" halo --ranks 1,024)
plan_test(refuses_chunks refuses "larger --chunk-bytes" transpose --size 40000 --grid 2x1)
