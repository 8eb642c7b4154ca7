/* An FFT through slabs that all ranks map (fft/common_array.cpp). Forward, a rank writes its own
 * slab and reads a part of every slab; backward, the reverse. The barrier itself is executor.pml's.
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

/* Forward, forward, backward, backward, forward: each direction follows each. */
#define CALLS 5
#define IS_FORWARD (call < 3 || call == 5)

byte array[RANKS * RANKS];
#define CELL(in_own_slab, other) array[(in_own_slab -> ME * RANKS + other : other * RANKS + ME)]

byte barriers[RANKS];

inline barrier() {
  barriers[ME]++;
  barriers[PEER(1)] >= barriers[ME] && barriers[PEER(2)] >= barriers[ME]
}

active [RANKS] proctype rank() {
  byte call;
  byte other;
  for (call : 1 .. CALLS) {
    for (other : 0 .. RANKS - 1) {
      require(nobody_reads_the_target, CELL(IS_FORWARD, other) == FREE);
      CELL(IS_FORWARD, other) = call
    }
#ifndef MUTANT_NO_FIRST_BARRIER
    barrier();
#endif
    for (other : 0 .. RANKS - 1) {
      require(data_is_this_calls, CELL(!IS_FORWARD, other) == call);
      CELL(!IS_FORWARD, other) = FREE
    }
#ifndef MUTANT_NO_SECOND_BARRIER
    barrier()
#endif
  }
}
