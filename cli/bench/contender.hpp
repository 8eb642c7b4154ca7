#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gridloom::cli {

enum class Role {
  library,
  copy_limit,  ///< A plain copy of as many bytes. The fastest of them is the limit.
  baseline,
};

/// One way to do a benchmark's work. All ranks hold the same contenders, in the same order.
struct Contender {
  using Step = std::function<void()>;

  std::string name;
  Role role;
  /// Together they make one cycle. On a GPU a step may only enqueue its work.
  std::vector<Step> steps{};

  void run_cycle() const {
    for (const Step& step : steps) step();
  }
};

}  // namespace gridloom::cli
