# A run that is stopped twice, once in the middle of a checkpoint, and that goes on with other rank
# counts, has the history of an unbroken run on the CPU. PROGRAM must launch 4 ranks.
include(${CMAKE_CURRENT_LIST_DIR}/vortex.cmake)

set(problem --size 17 --dt 0.1 --sample-every 2)
set(broken ${problem} --csv ${scratch}/broken.csv --checkpoint ${scratch}/saved)
set(on_four ${PROGRAM})

macro(use_ranks count)
  list(TRANSFORM on_four REPLACE "^4$" ${count} OUTPUT_VARIABLE PROGRAM)
endmacro()

function(refused words)
  execute_process(COMMAND ${PROGRAM} ${ARGN} RESULT_VARIABLE status ERROR_VARIABLE errors)
  message("${errors}")
  require(status EQUAL 2 AND errors MATCHES "${words}")
endfunction()

# Equal to ten digits. CMake has only integers.
function(require_close a b)
  string(REGEX REPLACE "^(.)\\.([0-9]+)e.*" "\\1\\2" a ${a})
  string(REGEX REPLACE "^(.)\\.([0-9]+)e.*" "\\1\\2" b ${b})
  math(EXPR difference "${a} - ${b}")
  require(${difference} GREATER -1000 AND ${difference} LESS 1000)
endfunction()

run(${broken} --end 1)
refused("holds a checkpoint" ${broken} --end 1)
refused("needs --size 17 --reynolds 1600 --dt 0.1" ${broken} --restart --reynolds 100)

# The checkpoint at t = 2 gets as far as u and v.
use_ranks(3)
file(MAKE_DIRECTORY ${scratch}/saved/1/w.npy)
refused("w.npy" ${broken} --restart --end 2)
require(EXISTS ${scratch}/saved/1/v.npy)
file(REMOVE_RECURSE ${scratch}/saved/1/w.npy)
file(APPEND ${scratch}/broken.csv "2")
run(${broken} --restart --end 2.4 --checkpoint-every 4)
string(REGEX MATCH "t = +([0-9.]+)" first "${output}")
require(${CMAKE_MATCH_1} EQUAL 1)

use_ranks(1)
run(${broken} --restart --end 3)
list(REMOVE_ITEM PROGRAM --device)
run(${problem} --csv ${scratch}/unbroken.csv --end 3)

foreach(name broken unbroken)
  file(STRINGS ${scratch}/${name}.csv ${name}_rows)
  list(POP_FRONT ${name}_rows heading)
  list(LENGTH ${name}_rows count)
  require(${count} EQUAL 16 AND heading STREQUAL "step,time,energy,dissipation,enstrophy")
endforeach()
foreach(found wanted IN ZIP_LISTS broken_rows unbroken_rows)
  split_row(${wanted})
  set(wanted_step ${step})
  set(wanted_energy ${energy})
  set(wanted_enstrophy ${enstrophy})
  split_row(${found})
  require(${step} EQUAL ${wanted_step})
  require_close(${energy} ${wanted_energy})
  require_close(${enstrophy} ${wanted_enstrophy})
endforeach()
