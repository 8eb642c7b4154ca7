/* Rank 1 refuses one plan, and all ranks go on to a second plan that shares its workspace.
 *
 * This is a limit of the protocol. A failing rank does not wait for a write that a peer has already
 * begun, so that write can land on what the second plan has parked. */

#define PLANS 2
#define LINKS_0 GATHER
#define LINKS_1 LINK(1, 0)
#define FAILURES
#include "executor.pml"

active [RANKS] proctype rank() {
  if
  :: ME == 1 -> VERDICT(0, ME) = true
  :: else -> start(0, 1); finish(0)
  fi;
  start(1, 2);
  finish(1)
}
