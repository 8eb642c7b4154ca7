#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <utility>

#include "world.hpp"

namespace gridloom::cli {

/// Tells standard error what a long run is doing, every few seconds. A short run says nothing.
class Progress {
 public:
  void begin(std::string subject) { subject_ = std::move(subject); }

  void report(const std::string& activity) {
    const Clock::time_point now = Clock::now();
    if (now - last_ < interval || !world::is_root()) return;
    last_ = now;
    fmt::print(stderr, "{}: {}\n", subject_, activity);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds interval{3};

  std::string subject_;
  Clock::time_point last_ = Clock::now();
};

}  // namespace gridloom::cli
