/* The executor and the direct route on three ranks (executor/executor.cpp, direct/host.cpp and
 * kernels/gpu/signalling.hpp). A model that includes this supplies the program that the ranks run.
 *
 * Memory is sequentially consistent here, so the fences are not checked. A call has one turn
 * (fft.pml has more), and a block is one cell, which holds its call's stamp until it has been read.
 *
 *   PLANS           how many plans there are
 *   LINKS_0, _1     who sends to whom in each plan
 *   BARRIER         barrier mode, not signal mode
 *   GPU             a kernel's order: no signal before all its writes, no arrival before that
 *   ARRAYS_ONLY     no rank uses its workspace
 *   NEVER_BUFFERED  a rank that uses it is in place, which can do all that a buffered call can
 *   FAILURES        calls may fail, as they do on the host; a kernel's timed wait is not modelled
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

#define LINK(from, to) (1 << (RANKS * (from) + (to)))
#define RING (LINK(0, 1) | LINK(1, 2) | LINK(2, 0))
#define BACKWARD_RING (LINK(1, 0) | LINK(2, 1) | LINK(0, 2))
#define ALL_TO_ALL (RING | BACKWARD_RING)
#define ONE_PAIR (LINK(0, 1) | LINK(1, 0))
#define CHAIN (LINK(0, 1) | LINK(1, 2))
#define GATHER (LINK(1, 0) | LINK(2, 0))
#define ONE_WAY LINK(2, 1)
#ifndef LINKS_1
#define LINKS_1 LINKS_0
#endif
#define HAS_DATA(plan, from, to) (((plan == 0 -> LINKS_0 : LINKS_1) & LINK(from, to)) != 0)

/* A barrier is the same signals, between all ranks in both directions. */
#ifdef BARRIER
#define MUST_SIGNAL(plan, from, to) (from != to)
#else
#define MUST_SIGNAL(plan, from, to) HAS_DATA(plan, from, to)
#endif

mtype = { out_of_place, buffered, in_place };     /* What the caller passed. */
mtype = { idle, queued, moving, done, failed };   /* Where a call stands. */
mtype = { in_array, in_workspace };               /* The destination in a ready signal. */

#define SIGNALS(plan, owner, peer) ((plan * RANKS + owner) * RANKS + peer)
mtype ready[PLANS * RANKS * RANKS];
bool arrived[PLANS * RANKS * RANKS];
bool writing[PLANS * RANKS * RANKS];

#define FAILURE_CODE(plan, rank) failure_codes[plan * RANKS + rank]
bool failure_codes[PLANS * RANKS];

/* Each plan has its own output array. Blocks lie side by side, so plans overlap when buffered. */
#define WORKSPACE PLANS
#define PLACE(plan, from, to) (from == (to + 1) % RANKS && HAS_DATA(plan, (to + 2) % RANKS, to))
#define CELL(area, plan, from, to) memory[(area * RANKS + to) * 2 + PLACE(plan, from, to)]
byte memory[(PLANS + 1) * RANKS * 2];

typedef Call {
  byte stamp;
  mtype stage = idle;
  mtype placement;
  bool input_overwritten;
  /* Sets of ranks. */
  byte to_write;
  byte to_signal;
  byte to_receive
};

typedef Rank {
  Call calls[PLANS];
  chan queue = [PLANS] of { byte }
};
Rank ranks[RANKS];

#define CALL(plan) ranks[ME].calls[plan]
#define QUEUE ranks[ME].queue
#define BUFFERS(plan) (CALL(plan).placement != out_of_place)
#define HAS(set, rank) ((set >> rank & 1) != 0)
#define REMOVE(set, rank) set = set & ~(1 << rank)

/* Scratch, used only within one indivisible step. */
hidden byte other;
hidden byte area;
#define EACH_RANK for (other : 0 .. RANKS - 1)

#ifdef MUTANT_NO_QUEUE
#define ADMITTED(plan) true
#else
#define ADMITTED(plan) (!BUFFERS(plan) || QUEUE?[eval(plan)])
#endif

#ifdef MUTANT_NO_READY
#define IS_READY(plan, peer) true
#else
#define IS_READY(plan, peer) (ready[SIGNALS(plan, ME, peer)] != 0)
#endif

#ifdef BARRIER
#define PASSED(plan, peer) (!HAS(CALL(plan).to_write, peer) || IS_READY(plan, peer))
#define MAY_WRITE(plan) (PASSED(plan, PEER(1)) && PASSED(plan, PEER(2)))
#else
#define MAY_WRITE(plan) true
#endif
#define CAN_WRITE(plan, peer) \
  (HAS(CALL(plan).to_write, peer) && IS_READY(plan, peer) && MAY_WRITE(plan))

#ifdef GPU
#define MAY_SIGNAL(plan) (CALL(plan).to_write == 0)
#define MAY_RECEIVE(plan) (CALL(plan).to_signal == 0)
#else
#define MAY_SIGNAL(plan) true
#define MAY_RECEIVE(plan) true
#endif

#ifdef MUTANT_ONE_BARRIER
#define ROUTE_IS_DONE(plan) (CALL(plan).to_signal == 0)
#else
#define ROUTE_IS_DONE(plan) (CALL(plan).to_signal == 0 && CALL(plan).to_receive == 0)
#endif

/* A peer that has signalled this call may have failed only in its next. */
#ifdef MUTANT_FAILURE_BEATS_ARRIVAL
#define OWES_ARRIVAL(plan, peer) HAS(CALL(plan).to_receive, peer)
#else
#define OWES_ARRIVAL(plan, peer) \
  (HAS(CALL(plan).to_receive, peer) && !arrived[SIGNALS(plan, ME, peer)])
#endif

inline start(plan, call_stamp) {
  atomic {
    if
    :: CALL(plan).placement = out_of_place
#ifndef ARRAYS_ONLY
    :: CALL(plan).placement = in_place; QUEUE!plan
#ifndef NEVER_BUFFERED
    :: CALL(plan).placement = buffered; QUEUE!plan
#endif
#endif
    fi;
    CALL(plan).stamp = call_stamp;
    CALL(plan).stage = queued
  }
}

inline begin_turn(plan) {
  EACH_RANK {
    CALL(plan).to_write = CALL(plan).to_write | MUST_SIGNAL(plan, ME, other) << other;
    if
    :: MUST_SIGNAL(plan, other, ME) ->
       CALL(plan).to_receive = CALL(plan).to_receive | 1 << other;
       ready[SIGNALS(plan, other, ME)] = (BUFFERS(plan) -> in_workspace : in_array)
    :: else
    fi
  }
  CALL(plan).to_signal = CALL(plan).to_write;
  CALL(plan).stage = moving
}

inline write_block(plan, peer) {
  area = (ready[SIGNALS(plan, ME, peer)] == in_workspace -> WORKSPACE : plan);
  if
  :: HAS_DATA(plan, ME, peer) ->
     require(input_is_intact, !CALL(plan).input_overwritten);
     require(nobody_reads_the_target, CELL(area, plan, ME, peer) == FREE);
     /* Nobody will read what is written to a call that has failed. */
     CELL(area, plan, ME, peer) = (FAILURE_CODE(plan, peer) -> FREE : CALL(plan).stamp)
  :: else
  fi;
  REMOVE(CALL(plan).to_write, peer)
}

inline post_arrived(plan, peer) {
#ifndef MUTANT_LATE_CLEAR
  ready[SIGNALS(plan, ME, peer)] = 0;
#endif
  arrived[SIGNALS(plan, peer, ME)] = true;
  REMOVE(CALL(plan).to_signal, peer)
}

/* Moves the blocks in `from_area` on: the workspace's to the output, the output's to the caller. */
inline read_blocks(plan, from_area) {
  EACH_RANK {
    if
    :: HAS_DATA(plan, other, ME) ->
       require(data_is_this_calls, CELL(from_area, plan, other, ME) == CALL(plan).stamp);
       CELL(plan, plan, other, ME) = CALL(plan).stamp;
       CELL(from_area, plan, other, ME) = FREE
    :: else
    fi
  }
}

inline complete(plan) {
  if
  :: BUFFERS(plan) -> read_blocks(plan, WORKSPACE); QUEUE?_
  :: else
  fi;
  CALL(plan).placement = 0;
  CALL(plan).stage = done
}

/* Fails a call that is moving, and gives up whatever has been written to it. */
inline abandon(plan) {
  area = (BUFFERS(plan) -> WORKSPACE : plan);
  EACH_RANK { CELL(area, plan, other, ME) = FREE }
  if
  :: BUFFERS(plan) -> QUEUE?_
  :: else
  fi;
  CALL(plan).placement = 0;
  CALL(plan).to_write = 0;
  CALL(plan).to_signal = 0;
  CALL(plan).to_receive = 0;
  CALL(plan).stage = failed;
  FAILURE_CODE(plan, ME) = true
}

/* Follows `abandon`. A peer now either sees the failure code or is seen writing. */
inline outwait_writers(plan) {
#ifdef MUTANT_NO_OUTWAITING
  skip
#else
  !writing[SIGNALS(plan, PEER(1), ME)];
  !writing[SIGNALS(plan, PEER(2), ME)]
#endif
}

#ifdef MUTANT_NO_SECOND_LOOK
#define SECOND_LOOK(plan, peer) false
#else
#define SECOND_LOOK(plan, peer) FAILURE_CODE(plan, peer)
#endif

/* The peer was ready a moment ago, and may have failed since. */
inline write_unless_failed(plan, peer) {
  writing[SIGNALS(plan, ME, peer)] = true;
  if
  :: d_step { SECOND_LOOK(plan, peer) -> writing[SIGNALS(plan, ME, peer)] = false; abandon(plan) }
     outwait_writers(plan)
  :: !SECOND_LOOK(plan, peer) ->
     d_step { write_block(plan, peer); writing[SIGNALS(plan, ME, peer)] = false }
  fi
}

/* Any one step that concerns `peer`. Only a failure can take back a ready signal, so only then does
 * it matter that looking at the peer's words and writing to it are separate steps. */
inline serve(plan, peer) {
  if
#ifdef FAILURES
  :: CAN_WRITE(plan, peer) && !FAILURE_CODE(plan, peer) -> write_unless_failed(plan, peer)
  :: d_step {
       FAILURE_CODE(plan, peer) && (HAS(CALL(plan).to_write, peer) || OWES_ARRIVAL(plan, peer)) ->
       abandon(plan)
     }
     outwait_writers(plan)
#else
  :: d_step { CAN_WRITE(plan, peer) -> write_block(plan, peer) }
#endif
  :: d_step {
       HAS(CALL(plan).to_signal, peer) && !HAS(CALL(plan).to_write, peer) && MAY_SIGNAL(plan) ->
       post_arrived(plan, peer)
     }
#ifdef MUTANT_LATE_CLEAR
     ready[SIGNALS(plan, ME, peer)] = 0
#endif
  :: d_step {
       HAS(CALL(plan).to_receive, peer) && arrived[SIGNALS(plan, ME, peer)] && MAY_RECEIVE(plan) ->
       arrived[SIGNALS(plan, ME, peer)] = false;
       REMOVE(CALL(plan).to_receive, peer)
     }
  fi
}

/* Any one step of a call. It blocks where the real executor would spin. */
inline advance(plan) {
  if
  :: d_step { CALL(plan).stage == queued && ADMITTED(plan) -> begin_turn(plan) }
  :: serve(plan, PEER(1))
  :: serve(plan, PEER(2))
  :: d_step { CALL(plan).stage == moving && ROUTE_IS_DONE(plan) -> complete(plan) }
#ifdef MUTANT_EARLY_COPY_OUT
  :: CALL(plan).stage == moving && CALL(plan).placement == in_place && CALL(plan).to_receive == 0 ->
     CALL(plan).input_overwritten = true
#endif
  fi
}

/* Waits for the call, and then reads its output as the caller would. */
inline finish(awaited) {
  do
  :: d_step {
       CALL(awaited).stage == done ->
       read_blocks(awaited, awaited);
       CALL(awaited).stage = idle
     }
     break
  :: CALL(awaited).stage == failed -> break
  :: advance(awaited)
#if PLANS == 2 && !defined(MUTANT_WAIT_FOR_ONE_PLAN)
  :: advance((1 - awaited))
#endif
  od
}
