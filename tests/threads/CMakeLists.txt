# Ranks as threads. `make test-threads` runs these under ThreadSanitizer.

add_library(gridloom_thread_job OBJECT calls.cpp job.cpp pages.cpp)
target_link_libraries(gridloom_thread_job PUBLIC gridloom_trials gridloom_internal)

add_executable(gridloom_threads)
target_link_libraries(gridloom_threads PRIVATE gridloom_thread_job)
add_test(NAME threads.sound COMMAND gridloom_threads)
set_tests_properties(threads.sound PROPERTIES TIMEOUT 300)

if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  return()
endif()

# Builds the same program with `strong` in the direct route replaced by `weak`. It must race.
function(weaken name strong weak)
  set(original ${PROJECT_SOURCE_DIR}/src/executor/direct/host.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  string(REPLACE "${strong}" "${weak}" mutant "${text}")
  if(mutant STREQUAL text)
    message(FATAL_ERROR "${original} no longer has ${strong}")
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${mutant}" @ONLY)

  add_executable(gridloom_threads_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(gridloom_threads_${name} PRIVATE gridloom_thread_job)
  add_dependencies(gridloom_threads gridloom_threads_${name})
  add_test(NAME threads.${name} COMMAND gridloom_threads_${name})
  set_tests_properties(threads.${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT TSAN_OPTIONS=halt_on_error=1 PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race")
endfunction()

set(relaxed std::memory_order_relaxed)
weaken(relaxed_ready "store_release(peer.theirs->destinations[0], round.destination(0))"
  "std::atomic_ref(peer.theirs->destinations[0]).store(round.destination(0), ${relaxed})")
weaken(relaxed_wait_for_ready "ready = load_acquire(peer.mine->destinations[0])"
  "ready = std::atomic_ref(peer.mine->destinations[0]).load(${relaxed})")
weaken(relaxed_arrived "store_release(peer.theirs->arrived, 1)"
  "std::atomic_ref(peer.theirs->arrived).store(1, ${relaxed})")
weaken(relaxed_wait_for_arrived "load_acquire(peer.mine->arrived)"
  "std::atomic_ref(peer.mine->arrived).load(${relaxed})")
