/* Any ranks may refuse the second of three calls. The failure codes must release every rank that
 * waits, and must not reach back into the first call. */

#define PLANS 1
#define FAILURES
#include "executor.pml"

#define CALLS 3
#define REFUSED_CALL 2

active [RANKS] proctype rank() {
  byte call;
  for (call : 1 .. CALLS) {
    if
    :: atomic { call == REFUSED_CALL -> FAILURE_CODE(0, ME) = true }
    :: start(0, call); finish(0)
    fi;
    if
    :: FAILURE_CODE(0, ME) -> require(earlier_calls_succeed, call >= REFUSED_CALL); break
    :: else
    fi
  }
}
