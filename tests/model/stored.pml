/* A fused step by puts with signals (executor/network/signalled.cpp), whose transforms store in the
 * send slots. Each rank sends SLICES slices a call to the next. In each turn one stream waits for
 * the credit and stores a slice, while another sends and receives the slice before. A put reads its
 * slot at any later time, and its cells and its header land apart. With three slices, the last of a
 * call and the first of the next take the same slot.
 *
 *   FAILURE   rank 0 may fail anywhere in the second call. What it has enqueued still runs, but
 *             waits for nothing, so its puts reach a rank that may still be unpacking the first
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

/* A pair of ranks shares its slots with no other. */
#undef RANKS
#define RANKS 2
#define OTHER(rank) (1 - (rank))

#define CALLS 2
#define SLICES 3
#define STAMP(slice) (call * SLICES + (slice))
#define SLOT(rank, slice) ((rank) * 2 + (slice) % 2)
#ifdef MUTANT_ONE_RECEIVE_SLOT
#define RECEIVE_SLOT(rank, slice) ((rank) * 2)
#else
#define RECEIVE_SLOT(rank, slice) SLOT(rank, slice)
#endif

byte sent_cells[RANKS * 2];
byte received_cells[RANKS * 2];
/* The headers. */
bool sends_failure[RANKS * 2];
bool receives_failure[RANKS * 2];

bool busy[RANKS * 2];
bool arrived[RANKS * 2];
bool has_failed[RANKS];
hidden byte each;

/* What is left of a slot's put. */
#define CELLS 1
#define HEADER 2
#define SIGNAL 4
byte to_land[RANKS * 2];

#define HAS_CREDIT(slice) (!busy[SLOT(ME, slice)] || has_failed[ME])
#if defined(MUTANT_LATE_CREDIT)
#define MAY_STORE true
#define MAY_SEND HAS_CREDIT(turn - 1)
#elif defined(MUTANT_QUIET_FOR_CREDIT)
#define MAY_STORE (to_land[SLOT(ME, turn)] == 0)
#define MAY_SEND HAS_CREDIT(turn - 1)
#elif defined(MUTANT_ONE_RECEIVE_SLOT)
#define MAY_STORE HAS_CREDIT(turn)
#define MAY_SEND HAS_CREDIT(turn)
#else
#define MAY_STORE HAS_CREDIT(turn)
#define MAY_SEND true
#endif

#ifdef MUTANT_STORE_AFTER_FAILURE
#define STORES true
#else
#define STORES (!has_failed[ME])
#endif

/* Nothing that reaches a failed rank matters, and forgetting it saves states. */
inline fail() {
  has_failed[ME] = true;
  for (each : 0 .. 1) {
    to_land[SLOT(OTHER(ME), each)] = 0;
    received_cells[SLOT(ME, each)] = FREE;
    receives_failure[SLOT(ME, each)] = false;
    arrived[SLOT(ME, each)] = false
  }
  skip
}

inline write_header(slice) { sends_failure[SLOT(ME, slice)] = has_failed[ME] }

active [RANKS] proctype rank() {
  byte call = 1;
  byte turn;
  /* What is left of the turn, in the one stream and in the other. */
  bool to_wait = true;
  bool to_store = true;
  bool to_send;
  bool to_check;
  bool to_unpack;
  do
  :: d_step {
       to_wait && MAY_STORE ->
#ifdef MUTANT_EARLY_HEADER
       write_header(turn);
#endif
       to_wait = false
     }
  :: d_step {
       !to_wait && to_store ->
       if
       :: STORES ->
          require(input_is_intact, (to_land[SLOT(ME, turn)] & CELLS) == 0 || has_failed[ME]);
          sent_cells[SLOT(ME, turn)] = STAMP(turn)
       :: else
       fi;
       to_store = false
     }

  :: d_step {
       to_send && MAY_SEND ->
#ifndef MUTANT_EARLY_HEADER
       write_header(turn - 1);
#endif
       busy[SLOT(ME, turn - 1)] = true;
       to_land[SLOT(ME, turn - 1)] = (has_failed[OTHER(ME)] -> 0 : CELLS | HEADER | SIGNAL);
       to_send = false
     }
  :: d_step {
       !to_send && to_check && (arrived[SLOT(ME, turn - 1)] || has_failed[ME]) ->
       arrived[SLOT(ME, turn - 1)] = false;
       if
       :: receives_failure[RECEIVE_SLOT(ME, turn - 1)] -> fail()
       :: else
       fi;
       to_check = false
     }
  :: d_step {
       !to_check && to_unpack ->
       require(data_is_this_calls,
               has_failed[ME] || received_cells[RECEIVE_SLOT(ME, turn - 1)] == STAMP(turn - 1));
       busy[SLOT(OTHER(ME), turn - 1)] = false;
       to_unpack = false
     }

  :: d_step {
       !to_store && !to_unpack && (turn < SLICES || call < CALLS) ->
       call = call + turn / SLICES;
       turn = (turn + 1) % (SLICES + 1);
       to_wait = turn < SLICES;
       to_store = to_wait;
       to_send = turn > 0;
       to_check = to_send;
       to_unpack = to_send
     }
#ifdef FAILURE
  :: d_step { ME == 0 && call == CALLS && !has_failed[ME] -> fail() }
#endif
  :: !to_store && !to_unpack && turn == SLICES && call == CALLS -> break
  od
}

inline deliver(from, slice) {
  if
  :: d_step {
       to_land[SLOT(from, slice)] & CELLS ->
       received_cells[RECEIVE_SLOT(OTHER(from), slice)] = sent_cells[SLOT(from, slice)];
       to_land[SLOT(from, slice)] = to_land[SLOT(from, slice)] & ~CELLS
     }
  :: d_step {
       to_land[SLOT(from, slice)] & HEADER ->
       receives_failure[RECEIVE_SLOT(OTHER(from), slice)] = sends_failure[SLOT(from, slice)];
       to_land[SLOT(from, slice)] = to_land[SLOT(from, slice)] & ~HEADER
     }
  :: d_step {
       to_land[SLOT(from, slice)] == SIGNAL ->
       arrived[SLOT(OTHER(from), slice)] = true;
       to_land[SLOT(from, slice)] = 0
     }
  fi
}

active proctype network() {
end:
  do
  :: deliver(0, 0) :: deliver(0, 1) :: deliver(1, 0) :: deliver(1, 1)
  od
}
