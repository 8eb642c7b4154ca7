# Halving the heat solver's spacing and time step together divides its error by four.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

# CMake has only integers, so the error is counted in units of its last printed digit.
function(measure size steps result)
  run(--size ${size} --steps ${steps})
  string(REGEX MATCH "error 0\\.0*([0-9]+)" match "${output}")
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

function(require_quartered coarse fine)
  math(EXPR percent "100 * ${coarse} / ${fine}")
  require(${percent} GREATER 390 AND ${percent} LESS 410)
endfunction()

measure(15 4 coarse)
measure(31 8 medium)
measure(63 16 fine)
require_quartered(${coarse} ${medium})
require_quartered(${medium} ${fine})
