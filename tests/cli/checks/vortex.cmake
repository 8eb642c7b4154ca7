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

function(refused words)
  execute_process(COMMAND ${PROGRAM} ${ARGN} RESULT_VARIABLE status ERROR_VARIABLE errors)
  message("${errors}")
  require(status EQUAL 2 AND errors MATCHES "${words}")
endfunction()

# The run gets as far as its first save to the folder `saved`, which fails.
function(refused_save)
  set(obstacle ${scratch}/saved/checkpoint.gridloom-journal)
  file(MAKE_DIRECTORY ${obstacle})
  refused("gridloom-journal" ${ARGN})
  file(REMOVE_RECURSE ${obstacle})
endfunction()

function(require_start_at time)
  string(REGEX MATCH "t = +([0-9.]+)" first "${output}")
  require(${CMAKE_MATCH_1} EQUAL ${time})
endfunction()

# Equal to ten digits. CMake has only integers.
function(require_close a b)
  string(REGEX REPLACE "^(.)\\.([0-9]+)e.*" "\\1\\2" a ${a})
  string(REGEX REPLACE "^(.)\\.([0-9]+)e.*" "\\1\\2" b ${b})
  math(EXPR difference "${a} - ${b}")
  require(${difference} GREATER -1000 AND ${difference} LESS 1000)
endfunction()

function(require_same_history found_file wanted_file rows)
  foreach(name found wanted)
    file(STRINGS ${${name}_file} ${name}_rows)
    list(POP_FRONT ${name}_rows heading)
    list(LENGTH ${name}_rows count)
    require(${count} EQUAL ${rows} AND heading STREQUAL "step,time,energy,dissipation,enstrophy")
  endforeach()
  foreach(found wanted IN ZIP_LISTS found_rows wanted_rows)
    split_row(${wanted})
    set(wanted_step ${step})
    set(wanted_energy ${energy})
    set(wanted_enstrophy ${enstrophy})
    split_row(${found})
    require(${step} EQUAL ${wanted_step})
    require_close(${energy} ${wanted_energy})
    require_close(${enstrophy} ${wanted_enstrophy})
  endforeach()
endfunction()
