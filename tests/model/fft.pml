/* An FFT's legs (fft/course.cpp and leg.cpp), each fused with its exchange by a producer
 * (exchange/host_direct.cpp). Leg n reads the pencil that leg n - 1 wrote, and writes the other.
 * Each leg has its own mailboxes and its own peers, so a rank may be legs ahead of another, and a
 * call with an odd number of legs ends in the pencil that the next begins with.
 *
 * Each MUTANT_ macro breaks one rule, to show that the checks notice. */

#include "common.pml"

#define CALLS 2
#define LEGS 3
#define TILES 2

/* The rank that sits a leg out, and keeps its own block: rows and columns take turns. */
#define IDLER(leg) ((leg) % 2 == 0 -> 2 : 0)
#define HAS_PARTNER(leg) (ME != IDLER(leg))
#define PARTNER(leg) (3 - IDLER(leg) - ME)

#ifdef MUTANT_ONE_PENCIL
#define PENCIL(leg) 0
#else
#define PENCIL(leg) ((leg) % 2)
#endif

/* A pencil has a cell for each tile from its own rank, and one for each from the partner. */
#define OWN 0
#define THEIRS 1
#define CELL(rank, leg, whose, tile) pencils[(((rank) * 2 + PENCIL(leg)) * 2 + whose) * TILES + tile]
byte pencils[RANKS * 2 * 2 * TILES];
#define STAMP(leg) (call * LEGS + (leg))

#define MAILBOX(rank) (leg * RANKS + (rank))
bool ready[LEGS * RANKS];
bool arrived[LEGS * RANKS];

#ifdef MUTANT_NO_READY
#define IS_READY true
#else
#define IS_READY ready[MAILBOX(ME)]
#endif

#ifdef MUTANT_EAGER_PRODUCER
#define TILE_IS_SPENT (kept == produced)
#else
#define TILE_IS_SPENT (kept == produced && (!HAS_PARTNER(leg) || sent == produced))
#endif

hidden byte each;

/* A transform needs whole lines, so every tile reads all that the leg before has written. */
inline read_pencil(written_in, frees) {
  for (each : 0 .. TILES - 1) {
    require(data_is_this_calls,
            CELL(ME, written_in, OWN, each) == STAMP(written_in) &&
            (!HAS_PARTNER(written_in) || CELL(ME, written_in, THEIRS, each) == STAMP(written_in)));
    if
    :: frees -> CELL(ME, written_in, OWN, each) = FREE; CELL(ME, written_in, THEIRS, each) = FREE
    :: else
    fi
  }
  skip
}

/* There is one buffer, which holds the latest tile. */
inline write_tile(to, whose, tile) {
  require(input_is_intact, tile == produced - 1);
  require(nobody_reads_the_target, CELL(to, leg, whose, tile) == FREE);
  CELL(to, leg, whose, tile) = STAMP(leg);
  tile++
}

inline run_leg() {
  d_step {
    if
    :: HAS_PARTNER(leg) -> ready[MAILBOX(PARTNER(leg))] = true
    :: else
    fi
  }
  do
  :: d_step {
       produced < TILES && TILE_IS_SPENT ->
       produced++;
       if
       :: leg > 0 -> read_pencil(leg - 1, produced == TILES)
       :: else
       fi
     }
  :: d_step { kept < produced -> write_tile(ME, OWN, kept) }
  :: d_step {
       HAS_PARTNER(leg) && sent < produced && IS_READY ->
       write_tile(PARTNER(leg), THEIRS, sent);
       if
       :: sent == TILES -> ready[MAILBOX(ME)] = false; arrived[MAILBOX(PARTNER(leg))] = true
       :: else
       fi
     }
  :: d_step {
       kept == TILES && (!HAS_PARTNER(leg) || sent == TILES && arrived[MAILBOX(ME)]) ->
       arrived[MAILBOX(ME)] = false;
       produced = 0;
       kept = 0;
       sent = 0
     }
     break
  od
}

active [RANKS] proctype rank() {
  byte call;
  byte leg;
  byte produced;
  byte kept;
  byte sent;
  for (call : 1 .. CALLS) {
    for (leg : 0 .. LEGS - 1) { run_leg() }
    d_step { read_pencil(LEGS - 1, true) }  /* The last leg is local. */
  }
}
