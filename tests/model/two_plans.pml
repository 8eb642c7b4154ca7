/* Two plans share the workspace. All ranks start them in the same order, and each rank finishes
 * them when it likes. */

#define PLANS 2
#include "executor.pml"

active [RANKS] proctype rank() {
  if
  :: start(0, 1); finish(0); start(1, 2); finish(1)
  :: atomic { start(0, 1); start(1, 2) }; finish(0); finish(1)
  :: atomic { start(0, 1); start(1, 2) }; finish(1); finish(0)
  fi
}
