/* One plan is run CALLS times. In each call, each rank chooses where its output lies. */

#define PLANS 1
#include "executor.pml"

active [RANKS] proctype rank() {
  byte call;
  for (call : 1 .. CALLS) {
    start(0, call);
    finish(0)
  }
}
