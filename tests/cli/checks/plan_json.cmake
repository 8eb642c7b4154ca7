# The plan of rank 1025 of 1024 x 1024, 8 to a node, for a transpose of 4096^3 doubles along a row.
# It has a block of 4 x 4 x 4 cells, 512 bytes, for each rank of the row.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

run()
require_only_json("${output}")

function(require_value expected)
  string(JSON value GET "${output}" ${ARGN})
  require("${value}" STREQUAL "${expected}")
endfunction()

require_value(512 own_bytes)
require_value(7 direct peers)
require_value(3584 direct sent_bytes)
require_value(1016 network peers)
require_value(520192 network received_bytes)
require_value(1016 chunks_sent)
require_value(0 launches)
# At 2 us each, the messages take longer than their bytes.
string(JSON seconds GET "${output}" predicted_seconds)
require(${seconds} GREATER 0.002032 AND ${seconds} LESS 0.00204)
require_value(168 signal_words) # Signals of three cache lines for each direct peer.
require_value(0 remote_keys)
require_value(1048576 workspace_bytes) # Two fields fit.
require_value(65536 staging_bytes) # 32 slots each way, of two blocks.
require_value(1026 schedule 1 peer)
require_value(8 schedule 1 sends 0 lo 1)
require_value(network schedule 7 route)
require_value(1015 omitted_links)
