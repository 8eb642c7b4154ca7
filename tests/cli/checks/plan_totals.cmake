# Two transposes of one job, X to Y and Y to Z, together stay within the limits in EXPECT: messages,
# launches, MiB sent to other nodes, and MiB of staging.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

run(--from 0 --to 1 --json)
set(first "${output}")
run(--from 1 --to 2 --json)
string(REPLACE "|" ";" limits "${EXPECT}")

function(require_total limit unit)
  string(JSON one GET "${first}" ${ARGN})
  string(JSON other GET "${output}" ${ARGN})
  math(EXPR total "${one} + ${other}")
  math(EXPR limit "${limit} * ${unit}")
  require(${total} LESS_EQUAL ${limit})
endfunction()

list(POP_FRONT limits messages launches network staging)
require_total(${messages} 1 chunks_sent)
require_total(${launches} 1 launches)
require_total(${network} 1048576 network sent_bytes)
require_total(${staging} 1048576 staging_bytes)
