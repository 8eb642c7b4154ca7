// A job whose ranks are threads of this process. ThreadSanitizer sees only one process, and knows
// memory only by its address, so this is how it gets to see both ends of a signal.
#pragma once

#include <functional>

namespace gridloom::testing {

inline constexpr int thread_ranks = 4;

/// Runs `body` on every rank. The ranks may have one context at a time, on one node, and no call
/// may be in flight during a constructor.
void run_job(const std::function<void()>& body);

}  // namespace gridloom::testing
