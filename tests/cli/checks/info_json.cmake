# The output is one JSON object, in which a component is usable and the settings are listed.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

run()
require_only_json("${output}")

string(JSON usable GET "${output}" components 0 usable)
require(usable)
string(JSON variable GET "${output}" settings 0 variable)
require(${variable} MATCHES "^GRIDLOOM_")
