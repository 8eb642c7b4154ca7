# The program succeeds, and its only warning matches the pattern EXPECT.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status ERROR_VARIABLE errors)
message("${errors}")
string(REGEX MATCHALL "gridloom: warning" warnings "${errors}")
list(LENGTH warnings count)
require(status EQUAL 0 AND count EQUAL 1 AND errors MATCHES "${EXPECT}")
