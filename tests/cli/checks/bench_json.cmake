# The output is one JSON object with EXPECT cases, each with figures for all three roles.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

run()
require_only_json("${output}")

string(JSON cases LENGTH "${output}" cases)
require(${cases} EQUAL ${EXPECT})

math(EXPR last "${cases} - 1")
foreach(index RANGE ${last})
  string(JSON case GET "${output}" cases ${index})
  foreach(figure bytes library_over_limit baseline_over_library "contenders;0;median")
    string(JSON value GET "${case}" ${figure})
    require(value GREATER 0)
  endforeach()

  string(JSON ranks_per_node GET "${case}" ranks_per_node)
  string(JSON direct GET "${case}" direct_peers)
  string(JSON network GET "${case}" network_peers)
  string(JSON staging GET "${case}" staging_bytes)
  if(ranks_per_node EQUAL 1)
    require(${direct} EQUAL 0 AND ${network} GREATER 0 AND ${staging} GREATER 0)
  endif()
endforeach()
