/* Puts with signals and credits (executor/network/signalled.cpp). A put reads its slot at any later
 * time, and puts may overtake each other.
 *
 *   ONE_QUEUE   the GPU runs the sending and the receiving stream through one queue
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "staging.pml"

bool busy[RANKS * DEPTH];
bool arrived[RANKS * DEPTH];
bool put_is_posted[RANKS * DEPTH];

#ifdef ONE_QUEUE
#define MAY_SEND PACKS_NEXT
#define MAY_RECEIVE (!PACKS_NEXT && unpacked < ROUNDS)
#else
#define MAY_SEND (packed < ROUNDS)
#define MAY_RECEIVE (unpacked < ROUNDS)
#endif

#ifdef MUTANT_NO_CREDIT
#define HAS_CREDIT true
#else
#define HAS_CREDIT (!busy[SLOT(ME, packed)])
#endif

inline send_credit() { busy[SLOT(PREVIOUS, unpacked)] = false }
inline clear_arrived() { arrived[SLOT(ME, unpacked)] = false }

active [RANKS] proctype rank() {
  byte call = 1;
  byte packed;
  byte unpacked;
  do
  :: d_step {
       MAY_SEND && HAS_CREDIT ->
       busy[SLOT(ME, packed)] = true;
       pack();
       put_is_posted[SLOT(ME, packed)] = true;
       packed++
     }
#ifdef MUTANT_LATE_CLEAR
  :: d_step { MAY_RECEIVE && arrived[SLOT(ME, unpacked)] -> unpack(); send_credit() }
     d_step { clear_arrived(); unpacked++ }
#else
  :: d_step { MAY_RECEIVE && arrived[SLOT(ME, unpacked)] -> clear_arrived(); unpack() }
     d_step { send_credit(); unpacked++ }
#endif
  :: d_step { packed == ROUNDS && unpacked == ROUNDS && call < CALLS -> call++; packed = 0; unpacked = 0 }
  :: packed == ROUNDS && unpacked == ROUNDS && call == CALLS -> break
  od
}

inline deliver(from, slot) {
  d_step {
    put_is_posted[SLOT(from, slot)] ->
    put_is_posted[SLOT(from, slot)] = false;
    transfer(from, slot);
    arrived[SLOT((from + 1) % RANKS, slot)] = true
  }
}

active proctype network() {
end:
  do
  :: deliver(0, 0) :: deliver(1, 0) :: deliver(2, 0)
  :: deliver(0, 1) :: deliver(1, 1) :: deliver(2, 1)
  od
}
