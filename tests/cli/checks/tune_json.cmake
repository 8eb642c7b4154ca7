# A sweep times EXPECT candidates and ranks them, and the next run reads them from the file.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

string(MD5 name "${PROGRAM}")
set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.json)
file(REMOVE ${file})

run(--json --file ${file} --exhaustive)
require_only_json("${output}")
string(JSON count LENGTH "${output}" candidates)
require(${count} EQUAL ${EXPECT})
string(JSON first GET "${output}" candidates 0 seconds)
string(JSON second GET "${output}" candidates 1 seconds)
require(${first} GREATER 0 AND ${first} LESS_EQUAL ${second})
string(JSON ratio GET "${output}" search ratio_to_best)
require(${ratio} GREATER_EQUAL 1)

run(--json --file ${file})
string(JSON from_file GET "${output}" from_file)
string(JSON again GET "${output}" candidates 0 seconds)
require(from_file AND ${again} EQUAL ${first})
file(REMOVE ${file})
