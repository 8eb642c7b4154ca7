# For the checks of the Taylor-Green solver. EXPECT names a scratch folder, which starts empty.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(scratch ${EXPECT})
file(REMOVE_RECURSE ${scratch})
file(MAKE_DIRECTORY ${scratch})

# Sets step, time, energy, dissipation and enstrophy.
macro(split_row row)
  string(REPLACE "," ";" values "${row}")
  list(POP_FRONT values step time energy dissipation enstrophy)
endmacro()
