# The program fails without hanging, and the pattern EXPECT is on standard error exactly once.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

execute_process(COMMAND ${PROGRAM} TIMEOUT 60 RESULT_VARIABLE status ERROR_VARIABLE errors)
message("${errors}")
require(status GREATER 0)

string(REGEX MATCHALL "${EXPECT}" messages "${errors}")
list(LENGTH messages count)
require(${count} EQUAL 1)
