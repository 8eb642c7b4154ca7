/* The network route on three ranks (executor/network/polled.cpp and ring.hpp, and
 * schedule/messages.cpp): an all-to-all in place, twice, through one ring of slots for all sends
 * and one for all receives.
 *
 *   SLOTS      in each ring; 1 stands for any ring with fewer slots than peers
 *   ROUNDS     the messages for each peer
 *   EAGER      MPI buffers each send; otherwise it reads the data only once a receive matches
 *   REFUSAL    any ranks may refuse the second call, and say so in a notice
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

#define CALLS 2
#define MESSAGES (ROUNDS * (RANKS - 1))
#define STAMP(message) (call * MESSAGES + message)

/* The common order: by round, and then by the distance from the sender up to the receiver. */
#define DISTANCE(message) (message % (RANKS - 1) + 1)
#define RECEIVER(message) PEER(DISTANCE(message))
#ifdef MUTANT_OWN_ORDER
#define SENDER(message) PEER(DISTANCE(message))
#else
#define SENDER(message) PEER(RANKS - DISTANCE(message))
#endif

typedef Ring {
  byte data[SLOTS];
  bool pending[SLOTS];  /* MPI has not completed the slot's request. */
  byte entered;
  byte left
};
Ring sends[RANKS];
Ring receives[RANKS];

#define HAS_ROOM(ring) (ring.entered < MESSAGES && ring.entered - ring.left < SLOTS)
#define NEWEST(ring) (ring.entered % SLOTS)
#define OLDEST(ring) (ring.left % SLOTS)
#define OLDEST_IS_COMPLETE(ring) (ring.left < ring.entered && !ring.pending[OLDEST(ring)])

/* MPI matches the requests of each ordered pair of ranks in the order of their posting. */
#define PAIR(from, to) (from * RANKS + to)
chan posted_sends[RANKS * RANKS] = [ROUNDS * CALLS] of { byte, byte };  /* Slot and stamp. */
chan posted_receives[RANKS * RANKS] = [SLOTS] of { byte };              /* Slot. */

/* The call that a rank will not complete, or 0. */
byte notices[RANKS];
#ifdef MUTANT_NOTICE_WITHOUT_CALL
#define GAVE_UP(peer) (notices[peer] != 0)
#else
#define GAVE_UP(peer) (notices[peer] != 0 && notices[peer] <= call)
#endif

#ifdef MUTANT_EARLY_REPACK
#define MAY_REUSE(ring) (ring.left < ring.entered)
#else
#define MAY_REUSE(ring) OLDEST_IS_COMPLETE(ring)
#endif

#define OUT sends[ME]
#define IN receives[ME]

inline pack_and_send() {
  require(nobody_reads_the_target, !OUT.pending[NEWEST(OUT)]);
  posted_sends[PAIR(ME, RECEIVER(OUT.entered))]!NEWEST(OUT), STAMP(OUT.entered);
#ifndef EAGER
  OUT.pending[NEWEST(OUT)] = true;
#endif
  OUT.entered++
}

inline post_receive() {
  posted_receives[PAIR(SENDER(IN.entered), ME)]!NEWEST(IN);
  IN.pending[NEWEST(IN)] = true;
  IN.entered++
}

/* One step, because a request that is posted late looks the same as one that MPI serves late. */
inline fill_slots() {
  do
  :: HAS_ROOM(IN) -> post_receive()
  :: HAS_ROOM(OUT) -> pack_and_send()
  :: else -> break
  od;
  skip
}

inline unpack() {
  require(data_is_this_calls, IN.data[OLDEST(IN)] == STAMP(IN.left));
  IN.data[OLDEST(IN)] = FREE;
  IN.left++
}

#ifdef MUTANT_EARLY_COPY_OUT
#define IS_DONE (IN.left == MESSAGES && OUT.entered == MESSAGES)
#else
#define IS_DONE (IN.left == MESSAGES && OUT.left == MESSAGES)
#endif

/* A contiguous message is sent straight from the input, which copying out overwrites. */
inline copy_out() {
  require(input_is_intact, !OUT.pending[0] && !OUT.pending[SLOTS - 1]);
  OUT.entered = 0;
  OUT.left = 0;
  IN.entered = 0;
  IN.left = 0
}

active [RANKS] proctype rank() {
  byte call = 1;
  do
  :: d_step { HAS_ROOM(IN) -> fill_slots() }
  :: d_step { MAY_REUSE(OUT) -> OUT.left++; fill_slots() }
  :: d_step { OLDEST_IS_COMPLETE(IN) -> unpack(); fill_slots() }
  :: atomic {
       IS_DONE -> copy_out();
       call++;
       if
       :: call > CALLS -> break
#ifdef REFUSAL
       :: call == CALLS -> notices[ME] = call; break
#endif
       :: call <= CALLS
       fi
     }
  :: atomic {
       GAVE_UP(PEER(1)) || GAVE_UP(PEER(2)) ->
       require(earlier_calls_succeed, call == CALLS);
       notices[ME] = call;
       break
     }
  od
}

hidden byte send_slot;
hidden byte receive_slot;
hidden byte stamp;

inline deliver(from, to) {
  d_step {
    nempty(posted_sends[PAIR(from, to)]) && nempty(posted_receives[PAIR(from, to)]) ->
    posted_sends[PAIR(from, to)]?send_slot, stamp;
    posted_receives[PAIR(from, to)]?receive_slot;
    require(nobody_reads_the_target, receives[to].data[receive_slot] == FREE);
    receives[to].data[receive_slot] = stamp;
    receives[to].pending[receive_slot] = false;
    sends[from].pending[send_slot] = false
  }
}

active proctype mpi() {
end:
  do
  :: deliver(0, 1) :: deliver(1, 2) :: deliver(2, 0)
  :: deliver(1, 0) :: deliver(2, 1) :: deliver(0, 2)
  od
}
