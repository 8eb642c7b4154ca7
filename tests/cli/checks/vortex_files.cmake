# A checkpoint and a CSV file of the first release go on, and no run harms the files of another.
include(${CMAKE_CURRENT_LIST_DIR}/vortex.cmake)

file(COPY ${CMAKE_CURRENT_LIST_DIR}/../vortex_by_0.1.0/ DESTINATION ${scratch})
set(problem --size 6 --dt 0.1 --sample-every 2)
set(restart ${problem} --checkpoint ${scratch}/saved --restart)

# The run is refused, and the file keeps its bytes.
function(refused_for csv words)
  file(MD5 ${scratch}/${csv} before)
  refused("${words}" ${ARGN} --csv ${scratch}/${csv})
  file(MD5 ${scratch}/${csv} after)
  require(before STREQUAL after)
endfunction()

run(--size=6^3 --dt 1/10 --sample-every +2 --end 0.8 --csv ${scratch}/unbroken.csv)
run(${problem} --reynolds 100 --end 0.8 --csv ${scratch}/other.csv)
file(WRITE ${scratch}/notes.csv "name,value\na,1\n")
file(WRITE ${scratch}/short.csv "step,time,energy,dissipation,enstrophy\n0,0,0.125,0.1,0.375\n")

refused_for(other.csv "another run's rows" ${problem})
refused("holds a checkpoint" ${problem} --checkpoint ${scratch}/saved)
refused_for(notes.csv "line 1 is not step" ${problem})
refused_for(other.csv "line 4 differs from the checkpoint" ${restart})
refused_for(short.csv "no row for the checkpoint's step 4" ${restart})
refused_for(unbroken.csv "after --end would be lost" ${restart} --end 0.6)

# As an editor on Windows saves it.
file(STRINGS ${scratch}/run.csv rows)
list(JOIN rows "\r\n" text)
string(ASCII 239 187 191 byte_order_mark)
file(WRITE ${scratch}/run.csv "${byte_order_mark}${text}")

# The old checkpoint serves until a new one is complete, and then gives way to it.
refused_save(${restart} --end 0.6)
run(${restart} --end 0.8 --csv ${scratch}/run.csv)
require_start_at(0.4)
require_same_history(${scratch}/run.csv ${scratch}/unbroken.csv 5)

run(${restart} --end 0.9)
require_start_at(0.8)
file(GLOB fields ${scratch}/saved/[uvw].*.npy)
list(LENGTH fields count)
require(${count} EQUAL 3)

file(READ ${scratch}/saved/checkpoint.json manifest)
string(JSON manifest REMOVE "${manifest}" attrs dt)
file(WRITE ${scratch}/saved/checkpoint.json "${manifest}")
refused("has no number for .dt." ${restart} --end 1)

# CMake's lock is of the kind that a running job holds.
file(LOCK ${scratch}/saved/lock)
refused_for(run.csv "another job is using" ${restart} --end 1)
file(LOCK ${scratch}/fresh/lock)
refused("another job is using" ${problem} --checkpoint ${scratch}/fresh)
require(NOT EXISTS ${scratch}/fresh/checkpoint.json)

set(thirds --size 4 --end 0.01 --checkpoint ${scratch}/thirds.npy)
run(${thirds} --dt 1/300)
refused("needs --size 4 --reynolds 1600 --dt 0.0033333333333333335\n" ${thirds} --restart)
run(${thirds} --restart --dt 0.0033333333333333335)
