set(brief --size 12x10x8 --warmups 0 --trials 2)

# Two grids, and two sync modes.
program_test(cli.tune.json RANKS 2 CHECK tune_json EXPECT 4
  RUN gridloom_cli tune ${brief} --work transpose,halo:4 --order contiguous --buffers in-place)
program_test(cli.tune.table RANKS 3 CHECK prints EXPECT "Choice: grid 3x1, mpi/barrier"
  RUN gridloom_cli_standin tune ${brief} --memory device --buffers own --grid 3x1 --sync barrier)
refusal_test(cli.tune.bad_work "weight in --work = .x. is not valid" gridloom_cli tune --work halo:x)
refusal_test(cli.tune.bad_grid "multiply to the context's 2 ranks" gridloom_cli tune --grid 2x3)
# And two strategies.
program_test(cli.tune.fft RANKS 2 CHECK tune_json EXPECT 8
  RUN gridloom_cli tune ${brief} --work fft,complex-fft:0.5 --single)
