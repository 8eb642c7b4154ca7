/* A call of several steps on one set of signals (executor/executor.cpp), in the turns that
 * executor/prepared_plan.cpp makes of the steps of schedule/fft.cpp: a handshake, three exchanges
 * in slices, and a local transform. Each exchange reads the part of the workspace that the one
 * before wrote, and writes the other. Each has its own peers, so a rank may be steps ahead of
 * another. The first call is forward, and the second backward.
 *
 * Ranks 0 and 1 map each other, and rank 2 is across a polled network, which reads a message from
 * its slice buffer only once the receiver takes it. The other models have the slots, and the writes
 * that are under way when a plan fails.
 *
 *   SLICES       in each exchange
 *   ONE_NODE     all ranks map each other
 *   ALL_TO_ALL   no rank sits out the forward call's first exchange, so its slices take both routes
 *   EARLY_READY  as on a GPU: all exchanges are fused, and a rank that has made its last stores
 *                offers the next part at once, if no peer is in both exchanges
 *   LOCKSTEP     all exchanges are staged, and no failure releases a network's wait
 *   FAILURE      any one rank may fail, anywhere in the second call
 *   DISAGREE     there is one call, and each rank chooses its direction
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

#ifndef SLICES
#define SLICES 2
#endif
#define FORWARD 1
#define BACKWARD 2
#define HANDSHAKE 0
#define LOCAL 4

#ifdef MUTANT_NO_HANDSHAKE
#define FIRST_STEP 1
#else
#define FIRST_STEP HANDSHAKE
#endif

#ifdef LOCKSTEP
#define IS_FUSED false
#elif defined(EARLY_READY)
#define IS_FUSED (step != HANDSHAKE)
#else
#define IS_FUSED (step == 1 || step == 3)
#endif
#define IS_STAGED (step != HANDSHAKE && !IS_FUSED)

/* Sets of ranks. */
#define ONLY(rank) (1 << (rank))
#define HAS(set, rank) ((set & ONLY(rank)) != 0)
#define REMOVE(set, rank) set = set & ~ONLY(rank)
#define ALL (ONLY(RANKS) - 1)
#ifdef ONE_NODE
#define MAPPED ALL
#else
#define MAPPED (ME == 2 -> ONLY(2) : ONLY(0) | ONLY(1))
#endif

/* The ranks that this one shares blocks with, itself included. Forward, ranks 2, 0 and 1 in turn
 * keep all their cells. */
#define EXCHANGE(step) (call == FORWARD -> step : LOCAL - (step))
#ifdef ALL_TO_ALL
#define IDLER(step) (EXCHANGE(step) == 1 -> RANKS : EXCHANGE(step) - 2)
#else
#define IDLER(step) ((EXCHANGE(step) + 1) % RANKS)
#endif
#define GROUP(step) (ME == IDLER(step) -> ONLY(ME) : ALL & ~ONLY(IDLER(step)))
#define NEIGHBOURS ((ONLY(ME) << 1 | ONLY(ME) >> 1) & ALL)
#define PEERS (step == HANDSHAKE -> NEIGHBOURS : GROUP(step) & ~ONLY(ME))

/* The slice that each route has in this turn. An exchange has one turn more than it has slices.
 * These are passed to inlines, where spin garbles a conditional expression. */
#define DIRECT_SLICE (turn - IS_STAGED)
#ifdef MUTANT_EARLY_SEND
#define NETWORK_SLICE turn
#else
#define NETWORK_SLICE (turn - (step != HANDSHAKE))
#endif
#define EXISTS(slice) (slice >= 0 && slice < SLICES)
#define LAST_TURN (step == HANDSHAKE -> 0 : SLICES)

/* Stamps rise from slice to slice. */
#define STAMP(step, slice) ((call * LOCAL + (step)) * SLICES + (slice))

/* A part of the workspace has a cell for each slice of each sender. */
#ifdef MUTANT_ONE_PART
#define PART(step) 0
#else
#define PART(step) ((step) % 2)
#endif
#define CELL(owner, step, from, slice) \
  workspace[(((owner) * 2 + PART(step)) * RANKS + (from)) * SLICES + (slice)]
byte workspace[RANKS * 2 * RANKS * SLICES];

#ifdef MUTANT_ONE_SLICE_BUFFER
#define BUFFER(rank, slice) slice_buffers[(rank) * 2]
#else
#define BUFFER(rank, slice) slice_buffers[(rank) * 2 + (slice) % 2]
#endif
byte slice_buffers[RANKS * 2];

/* One word of each kind for a pair, whatever the slice, step and direction. A ready signal and a
 * message's header hold the direction. */
#define PAIR(owner, peer) ((owner) * RANKS + (peer))
byte ready[RANKS * RANKS];
bool arrived[RANKS * RANKS];
byte headers[RANKS * RANKS];  /* Of the message that the peer is sending to the owner, or 0. */
#define SENDER_FAILED 3

/* The call that a rank will not complete, or 0. */
byte failure_codes[RANKS];
#define IS_SOUND(rank) (failure_codes[rank] == 0)

#ifdef MUTANT_NO_SIGNATURE
#define MATCHES(word) (word != 0)
#else
#define MATCHES(word) (word == call)
#endif
#define DIFFERS(word) (word != 0 && !MATCHES(word))

#define MAY_WRITE(peer) (!HAS(to_write, peer) || MATCHES(ready[PAIR(ME, peer)]) && IS_SOUND(peer))
#define ALL_ARE_READY (MAY_WRITE(PEER(1)) && MAY_WRITE(PEER(2)))
#ifdef MUTANT_NO_READY
#define MAY_TRANSFORM (IS_STAGED || ALL_ARE_READY || step > 1 && turn == 0)
#else
#define MAY_TRANSFORM (IS_STAGED || ALL_ARE_READY)
#endif

#ifdef MUTANT_NO_FAILURE_IN_HEADER
#define HEADER call
#else
#define HEADER (IS_SOUND(ME) -> call : SENDER_FAILED)
#endif

#define IS_SENDING (headers[PAIR(PEER(1), ME)] != 0 || headers[PAIR(PEER(2), ME)] != 0)
#define NETWORK_IS_DONE (to_take == 0 && !IS_SENDING)
#define TURN_IS_DONE (!to_transform && !to_copy && (to_write | to_receive) == 0 && NETWORK_IS_DONE)

/* A failed plan goes on only through its lockstep rounds. */
#if defined(LOCKSTEP) && !defined(MUTANT_SKIPPED_ROUNDS)
#define HAS_STOPPED false
#else
#define HAS_STOPPED (!IS_SOUND(ME))
#endif

#ifdef LOCKSTEP
#define HAS_NOTICE(peer) false
#else
#define HAS_NOTICE(peer) (!HAS(MAPPED, peer) && !IS_SOUND(peer) && failure_codes[peer] <= call)
#endif

/* A rank looks at a mapped peer only while it waits for that peer. */
#define GIVES_UP_ON(peer) \
  (HAS(to_write, peer) && (!IS_SOUND(peer) || DIFFERS(ready[PAIR(ME, peer)])) || \
   HAS(to_receive, peer) && !IS_SOUND(peer) && !arrived[PAIR(ME, peer)] || \
   HAS(to_take, peer) && DIFFERS(headers[PAIR(ME, peer)]) || \
   !NETWORK_IS_DONE && HAS_NOTICE(peer))

/* Scratch, used only within one indivisible step. */
hidden byte other;
hidden byte each;

/* Each step lays a part out anew, so a store may also hit the cells that its owner kept. */
inline store(to, from, slice) {
  require(nobody_reads_the_target,
          CELL(to, step, from, slice) == FREE &&
          (CELL(to, step, to, slice) == FREE || CELL(to, step, to, slice) == STAMP(step, slice)));
  CELL(to, step, from, slice) = STAMP(step, slice)
}

/* Takes a block from its sender's slice buffer to its owner. */
inline copy(to, from, slice) {
  require(input_is_intact, BUFFER(from, slice) <= STAMP(step, slice));
  require(data_is_this_calls, BUFFER(from, slice) == STAMP(step, slice));
  store(to, from, slice)
}

/* A transform needs whole lines, so every slice reads all that the step before has written. */
inline read_source(is_last_use) {
  for (each : 0 .. RANKS * SLICES - 1) {
    if
    :: step > 1 && HAS(GROUP(step - 1), each / SLICES) ->
       require(data_is_this_calls, CELL(ME, step - 1, 0, each) == STAMP(step - 1, each % SLICES));
       CELL(ME, step - 1, 0, each) = (is_last_use -> FREE : CELL(ME, step - 1, 0, each))
    :: else
    fi
  }
  skip
}

inline transform() {
  read_source(turn == SLICES - 1);
  BUFFER(ME, turn) = STAMP(step, turn);
  for (other : 0 .. RANKS - 1) {
    if
    :: IS_FUSED && (other == ME || HAS(to_write, other)) -> store(other, ME, turn)
    :: else
    fi
  }
  to_transform = false
}

inline begin_turn() {
  to_transform = IS_SOUND(ME) && step != HANDSHAKE && turn < SLICES;
  to_copy = IS_SOUND(ME) && IS_STAGED && turn > 0;
  to_write = (IS_SOUND(ME) && EXISTS(DIRECT_SLICE) -> PEERS & MAPPED : 0);
  to_receive = to_write;
  to_take = (EXISTS(NETWORK_SLICE) -> PEERS & ~MAPPED : 0);
  for (other : 0 .. RANKS - 1) {
    if
    :: HAS(to_receive, other) && !has_offered -> ready[PAIR(other, ME)] = call
    :: HAS(to_take, other) -> headers[PAIR(other, ME)] = HEADER
    :: else
    fi
  }
  has_offered = has_offered && !EXISTS(DIRECT_SLICE)
}

#define NEXT_PEERS (GROUP(step + 1) & ~ONLY(ME))
#ifdef MUTANT_OFFER_TO_SAME_PEER
#define IS_APART true
#else
#define IS_APART ((PEERS & NEXT_PEERS) == 0)
#endif
#define MAY_OFFER \
  (step != HANDSHAKE && step + 1 < LOCAL && turn == SLICES - 1 && in_turn && !to_transform && \
   !has_offered && IS_SOUND(ME) && IS_APART)

inline offer_early() {
  for (other : 0 .. RANKS - 1) {
    if
    :: HAS(NEXT_PEERS, other) -> ready[PAIR(other, ME)] = call
    :: else
    fi
  }
  has_offered = true
}

/* Past the last exchange, the local transform ends the call. */
inline move_on() {
  if
  :: turn < LAST_TURN -> turn++
  :: else -> turn = 0; step++
  fi;
  if
  :: step == LOCAL && IS_SOUND(ME) -> read_source(true)
  :: else
  fi;
  if
  :: step == LOCAL && call < last_call -> call++; step = FIRST_STEP
  :: else
  fi
}

/* Nobody will read the workspace, and forgetting it saves states. */
inline fail() {
  require(earlier_calls_succeed, call == last_call);
  failure_codes[ME] = call;
  for (each : 0 .. 2 * RANKS * SLICES - 1) { CELL(ME, 0, 0, each) = FREE }
  to_transform = false;
  to_copy = false;
  to_write = 0;
  to_receive = 0
}

/* A fused transform has written the block already, and a staged step copies it now. */
inline send(peer) {
  if
  :: IS_STAGED -> copy(peer, ME, DIRECT_SLICE)
  :: else
  fi;
  ready[PAIR(ME, peer)] = 0;
  arrived[PAIR(peer, ME)] = true;
  REMOVE(to_write, peer)
}

inline receive(peer) {
  arrived[PAIR(ME, peer)] = false;
  REMOVE(to_receive, peer)
}

inline take_message(peer) {
  if
  :: step != HANDSHAKE && IS_SOUND(ME) -> copy(ME, peer, NETWORK_SLICE)
  :: else
  fi;
  headers[PAIR(ME, peer)] = 0;
  REMOVE(to_take, peer)
}

#define CAN_SEND(peer) (HAS(to_write, peer) && MAY_WRITE(peer) && !(IS_FUSED && to_transform))
#define CAN_RECEIVE(peer) (HAS(to_receive, peer) && arrived[PAIR(ME, peer)])
#define CAN_TAKE(peer) \
  (HAS(to_take, peer) && !HAS_STOPPED && \
   (IS_SOUND(ME) -> MATCHES(headers[PAIR(ME, peer)]) : headers[PAIR(ME, peer)] != 0))

/* Any one thing that concerns `peer`. */
inline serve(peer) {
  if
  :: d_step { CAN_SEND(peer) -> send(peer) }
  :: d_step { CAN_RECEIVE(peer) -> receive(peer) }
  :: d_step { CAN_TAKE(peer) -> take_message(peer) }
  :: d_step { IS_SOUND(ME) && GIVES_UP_ON(peer) -> fail() }
  fi
}

active [RANKS] proctype rank() {
  byte call = FORWARD;
  byte last_call = BACKWARD;
  byte step = FIRST_STEP;
  byte turn;
  bool in_turn;
  bool has_offered;  /* For the next exchange. */
  /* What is left of the turn. */
  bool to_transform;
  bool to_copy;  /* The own block of a staged step. */
  byte to_write;
  byte to_receive;
  byte to_take;

#ifdef DISAGREE
  if
  :: last_call = FORWARD
  :: call = BACKWARD
  fi;
#endif
  do
  :: d_step { !in_turn && step < LOCAL && !HAS_STOPPED -> begin_turn(); in_turn = true }
  :: d_step { to_transform && MAY_TRANSFORM -> transform() }
  :: d_step { to_copy -> copy(ME, ME, turn - 1); to_copy = false }
  :: serve(PEER(1))
  :: serve(PEER(2))
  :: d_step { in_turn && TURN_IS_DONE && !HAS_STOPPED -> move_on(); in_turn = false }
#ifdef EARLY_READY
  :: d_step { MAY_OFFER -> offer_early() }
#endif
#ifdef FAILURE
  :: d_step {
       call == last_call && step < LOCAL && IS_SOUND(0) && IS_SOUND(1) && IS_SOUND(2) -> fail()
     }
#endif
  :: step == LOCAL || HAS_STOPPED -> break
  od
}
