#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "group/group.hpp"

namespace gridloom::group {

/// Resources that peers may still be using when their owner lets go of them. All ranks enter the
/// same resources in the same order. The ledger keeps a reference, so dropping the others only
/// *retires* a resource, and never waits.
class Ledger {
 public:
  /// `release` runs on all ranks together, just before the resource is dropped.
  void enter(std::shared_ptr<const void> resource, std::function<void()> release = {});

  /// Collective. If all ranks have retired anything, calls `settle` to end this rank's accesses,
  /// waits for the others to do so, and releases it.
  void collect(Group& group, const std::function<void()>& settle);

 private:
  struct Entry {
    std::shared_ptr<const void> resource;
    std::function<void()> release;
  };

  std::vector<Entry> entries_;
};

}  // namespace gridloom::group
