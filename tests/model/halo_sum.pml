/* A halo that adds, on three ranks (schedule/halo_sum.cpp and executor/executor.cpp).
 *
 * Each rank has one owned cell, and one ghost of each peer's. The direct route takes every ghost
 * into its owner's workspace. Only when the turn is over does a rank add what it has received, in
 * the planned order, and zero its ghosts. A sum is modelled as the list of its terms.
 *
 *   FAILURE  any rank may refuse the second call
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

#define CALLS 2

hidden byte every_ghost_is_added_once;
hidden byte the_order_is_fixed;
hidden byte a_failed_call_changes_nothing;

/* What a rank has for the peer at a distance of 1 or 2. */
#define AT(rank, distance) (2 * (rank) + (distance) - 1)
#define MINE(distance) AT(ME, distance)
#define THEIRS(distance) AT(PEER(distance), RANKS - distance)
bool ready[2 * RANKS];
bool arrived[2 * RANKS];
byte ghost[2 * RANKS];
byte workspace[2 * RANKS];
bool has_failed[RANKS];

/* The distances of the terms so far, as decimal digits. */
byte sum[RANKS];
#define APPENDED(terms, distance) (10 * (terms) + (distance))

#ifdef MUTANT_NO_READY
#define IS_READY(distance) true
#else
#define IS_READY(distance) ready[MINE(distance)]
#endif

#ifdef MUTANT_EARLY_ZERO
#define TURN_IS_OVER (to_receive == 0)
#elif defined(MUTANT_EARLY_ADD)
#define TURN_IS_OVER (to_send == 0)
#else
#define TURN_IS_OVER (to_send == 0 && to_receive == 0)
#endif

inline add(distance) {
  require(data_is_this_calls, workspace[MINE(distance)] == call);
  workspace[MINE(distance)] = FREE;
  sum[ME] = APPENDED(sum[ME], distance)
}

inline send(distance) {
  require(input_is_intact, ghost[MINE(distance)] == call);
#ifdef MUTANT_SENDER_ADDS
  held = sum[PEER(distance)];
#else
  require(nobody_reads_the_target, workspace[THEIRS(distance)] == FREE);
  workspace[THEIRS(distance)] = call;
#endif
#ifdef MUTANT_SENDER_ZEROES
  ghost[MINE(distance)] = FREE;
#endif
  ready[MINE(distance)] = false;
  to_send = to_send & ~distance
}

/* Any one step that concerns the peer at `distance`, which is also its bit in a set. */
inline serve(distance) {
  if
  :: d_step { to_send & distance && IS_READY(distance) -> send(distance) }
#ifdef MUTANT_SENDER_ADDS
     sum[PEER(distance)] = APPENDED(held, RANKS - distance);
#endif
     arrived[THEIRS(distance)] = true
  :: d_step {
       to_receive & distance && arrived[MINE(distance)] ->
       arrived[MINE(distance)] = false;
#ifdef MUTANT_ADD_ON_ARRIVAL
       add(distance);
#endif
       to_receive = to_receive & ~distance
     }
  :: d_step {
       has_failed[PEER(distance)] &&
       (to_send & distance || to_receive & distance && !arrived[MINE(distance)]) ->
       has_failed[ME] = true
     }
  fi
}

active [RANKS] proctype rank() {
  byte call, to_send, to_receive, held;
  for (call : 1 .. CALLS) {
    d_step {
      ghost[MINE(1)] = call;
      ghost[MINE(2)] = call;
      sum[ME] = 0;
      to_send = 3;
      to_receive = 3
    }
    if
#ifdef FAILURE
    :: call == 2 -> has_failed[ME] = true
#endif
    :: d_step { ready[THEIRS(1)] = true; ready[THEIRS(2)] = true }
    fi;
    do
    :: has_failed[ME] || TURN_IS_OVER -> break
    :: !has_failed[ME] && !TURN_IS_OVER -> if :: serve(1) :: serve(2) fi
    od;
    if
    :: has_failed[ME] ->
       require(earlier_calls_succeed, call == 2);
       require(a_failed_call_changes_nothing,
               sum[ME] == 0 && ghost[MINE(1)] == call && ghost[MINE(2)] == call);
       break
    :: else
    fi;
    d_step {
#if !defined(MUTANT_ADD_ON_ARRIVAL) && !defined(MUTANT_SENDER_ADDS)
      add(1);
      add(2);
#endif
      ghost[MINE(1)] = FREE;
      ghost[MINE(2)] = FREE;
      require(input_is_intact, to_send == 0);
      require(every_ghost_is_added_once, sum[ME] == 12 || sum[ME] == 21);
#ifndef MUTANT_SENDER_ADDS
      require(the_order_is_fixed, sum[ME] == 12)
#endif
    }
  }
}
