/* Rank 1 refuses one plan, and all ranks go on to a second plan that shares its workspace.
 *
 * Rank 0 fails the first plan while rank 2 may be about to write to it. The `writing` word must
 * keep that write from overwriting what the second plan has buffered. */

#define PLANS 2
#define LINKS_0 GATHER
#define LINKS_1 LINK(1, 0)
#define FAILURES
#include "executor.pml"

active [RANKS] proctype rank() {
  if
  :: ME == 1 -> FAILURE_CODE(0, ME) = true
  :: else -> start(0, 1); finish(0)
  fi;
  start(1, 2);
  finish(1)
}
