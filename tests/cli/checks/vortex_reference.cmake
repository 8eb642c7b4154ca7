# At Re 1600 and t = 2, van Rees, Leonard, Pullin and Koumoutsakos (2011) have the energy
# 0.12391676584 and the enstrophy 0.566047789. 64^3 points give them within 1e-7 and 1e-4, relative.
include(${CMAKE_CURRENT_LIST_DIR}/vortex.cmake)

run(--size 64 --reynolds 1600 --end 2 --csv ${scratch}/run.csv)
file(STRINGS ${scratch}/run.csv rows)
list(GET rows -1 last)
split_row(${last})
require(${time} EQUAL 2)
require(${energy} GREATER 0.12391675345 AND ${energy} LESS 0.12391677823)
require(${enstrophy} GREATER 0.56599119 AND ${enstrophy} LESS 0.56610439)
require(${dissipation} GREATER 0.00070748 AND ${dissipation} LESS 0.00070764)

# Plotted against a reference that has its first and last rows, the curves start and end together.
file(WRITE ${scratch}/ends.txt "# t E eps\n0 0.125 0.00046875\n2 ${energy} ${dissipation}\n")
set(PROGRAM python3 ${CMAKE_CURRENT_LIST_DIR}/../../../examples/08_taylor_green/plot.py)
run(${scratch}/run.csv ${scratch}/ends.txt)
string(REGEX MATCHALL "points=\"[^\"]+" curves "${output}")
list(TRANSFORM curves REPLACE " .* " " ")
list(POP_FRONT curves energy_ends energy_run dissipation_ends dissipation_run)
require(energy_run MATCHES "^points" AND energy_run STREQUAL energy_ends)
require(dissipation_run STREQUAL dissipation_ends AND NOT dissipation_run STREQUAL energy_run)
