/* What the two stream-ordered routes share (executor/network/stream_ordered.hpp, and Staging in
 * schedule/messages.hpp). Each rank sends ROUNDS messages a call to the next, through DEPTH slots
 * at each end. A pair of ranks shares its slots with no other, so a ring has every wait that an
 * all-to-all has. With three rounds, the last message of a call and the first of the next take the
 * same slot. The slices of one call follow each other just as these calls do. */

#include "common.pml"

#define CALLS 2
#define ROUNDS 3
#ifndef DEPTH
#define DEPTH 2
#endif
#ifdef MUTANT_LONG_LEAD
#define LEAD DEPTH
#else
#define LEAD (DEPTH - 1)
#endif

#define NEXT PEER(1)
#define PREVIOUS PEER(RANKS - 1)
#define SLOT(rank, round) ((rank) * DEPTH + (round) % DEPTH)
#define STAMP(round) (call * ROUNDS + (round))

byte send_slots[RANKS * DEPTH];
byte receive_slots[RANKS * DEPTH];

/* The order in which the host enqueues: sends lead receives. */
#define PACKS_NEXT (packed < ROUNDS && packed <= unpacked + LEAD)

inline pack() {
  require(nobody_reads_the_target, send_slots[SLOT(ME, packed)] == FREE);
  send_slots[SLOT(ME, packed)] = STAMP(packed)
}

inline transfer(from, round) {
  require(nobody_reads_the_target, receive_slots[SLOT((from + 1) % RANKS, round)] == FREE);
  receive_slots[SLOT((from + 1) % RANKS, round)] = send_slots[SLOT(from, round)];
  send_slots[SLOT(from, round)] = FREE
}

inline unpack() {
  require(data_is_this_calls, receive_slots[SLOT(ME, unpacked)] == STAMP(unpacked));
  receive_slots[SLOT(ME, unpacked)] = FREE
}
