# A run that is stopped twice, once by a checkpoint that fails, and that goes on with other rank
# counts, has the history of an unbroken run on the CPU. PROGRAM must launch 4 ranks.
include(${CMAKE_CURRENT_LIST_DIR}/vortex.cmake)

set(problem --size 17 --dt 0.1 --sample-every 2)
set(broken ${problem} --csv ${scratch}/broken.csv --checkpoint ${scratch}/saved)
set(on_four ${PROGRAM})

macro(use_ranks count)
  list(TRANSFORM on_four REPLACE "^4$" ${count} OUTPUT_VARIABLE PROGRAM)
endmacro()

run(${broken} --end 1)
refused("holds a checkpoint" ${broken} --end 1)
refused("needs --size 17 --reynolds 1600 --dt 0.1" ${broken} --restart --reynolds 100)

use_ranks(3)
refused_save(${broken} --restart --end 2)
file(APPEND ${scratch}/broken.csv "2")
run(${broken} --restart --end 2.4 --checkpoint-every 4)
require_start_at(1)

use_ranks(1)
run(${broken} --restart --end 3)
list(REMOVE_ITEM PROGRAM --device)
run(${problem} --csv ${scratch}/unbroken.csv --end 3)

require_same_history(${scratch}/broken.csv ${scratch}/unbroken.csv 16)
