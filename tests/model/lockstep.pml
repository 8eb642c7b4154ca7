/* Rounds that the ranks make together (executor/network/lockstep.cpp), with one stream for copies
 * and one for transfers. A move waits only for the two ranks that it concerns, as NCCL's does.
 * NVSHMEM's barriers wait for all ranks, which allows fewer orders.
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "staging.pml"

/* Moves, over all calls, that each rank has entered, and whose message has left it. */
byte entered[RANKS];
byte sent[RANKS];
#define MOVE ((call - 1) * ROUNDS + moved)

#ifdef MUTANT_NO_RENDEZVOUS
#define RECEIVER_IS_THERE true
#else
#define RECEIVER_IS_THERE (entered[NEXT] > MOVE)
#endif

#ifdef MUTANT_NO_HANDOVER
#define HAS_MOVED (unpacked < ROUNDS)
#else
#define HAS_MOVED (unpacked < moved)
#endif

active [RANKS] proctype rank() {
  byte call = 1;
  byte packed;
  byte moved;
  byte unpacked;
  do
  /* The copies. */
  :: d_step { PACKS_NEXT -> pack(); packed++ }
  :: d_step { !PACKS_NEXT && HAS_MOVED -> unpack(); unpacked++ }
  /* The transfers. A move follows its pack, and so also the unpacking that freed its slots. */
  :: d_step { entered[ME] == MOVE && moved < packed -> entered[ME]++ }
  :: d_step { sent[ME] < entered[ME] && RECEIVER_IS_THERE -> transfer(ME, moved); sent[ME]++ }
  :: d_step { sent[ME] > MOVE && sent[PREVIOUS] > MOVE -> moved++ }

  :: d_step { unpacked == ROUNDS && call < CALLS -> call++; packed = 0; moved = 0; unpacked = 0 }
  :: unpacked == ROUNDS && call == CALLS -> break
  od
}
