#pragma once

#include <sys/resource.h>

#include "support/team.hpp"

namespace gridloom::testing {

/// Lowers a limit of rank 1 while it lives.
class Limit {
 public:
  Limit(const Team& team, int resource, rlim_t most) : resource_(resource) {
    getrlimit(resource, &before_);
    const rlimit lower{most, before_.rlim_max};
    if (team.rank() == 1) setrlimit(resource, &lower);
  }
  Limit(const Limit&) = delete;
  Limit& operator=(const Limit&) = delete;
  ~Limit() { setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

}  // namespace gridloom::testing
