# A solver's error falls by four from run to run. EXPECT is their options, with | between the runs.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

# CMake has only integers, so the error is counted in units of its last printed digit.
function(measure index result)
  string(REPLACE "|" ";" runs "${EXPECT}")
  list(GET runs ${index} options)
  separate_arguments(options)
  run(${options})
  string(REGEX MATCH "error 0\\.0*([0-9]+)" match "${output}")
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

function(require_quartered coarse fine)
  math(EXPR percent "100 * ${coarse} / ${fine}")
  require(${percent} GREATER 390 AND ${percent} LESS 410)
endfunction()

measure(0 coarse)
measure(1 medium)
measure(2 fine)
require_quartered(${coarse} ${medium})
require_quartered(${medium} ${fine})
