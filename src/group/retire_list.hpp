#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "group/group.hpp"

namespace gridloom::group {

/// Resources that peers may still be using when their owner lets go of them. All ranks enter the
/// same resources in the same order. The retire list keeps a reference, so dropping the others only
/// *retires* a resource, and never waits.
class RetireList {
 public:
  /// `release` runs on all ranks together, just before the resource is dropped. Returns a reference
  /// to use in place of `resource`: while that lives, the entry costs `collect` nothing.
  template <class T>
  std::shared_ptr<T> enter(const std::shared_ptr<T>& resource,
                           const std::function<void()>& release = {}) {
    return {add(resource, release), resource.get()};
  }

  /// Collective. If all ranks have retired anything, calls `settle` to end this rank's accesses,
  /// waits for the others to do so, and releases it.
  void collect(Group& group, const std::function<void()>& settle);

 private:
  struct Entry {
    std::shared_ptr<const void> resource;
    std::function<void()> release;
  };

  /// The entries whose reference from `enter` is gone. Any thread may drop that.
  struct Dropped {
    std::mutex mutex;
    std::set<std::int64_t> serials;
  };

  std::shared_ptr<const void> add(std::shared_ptr<const void> resource,
                                  std::function<void()> release);
  [[nodiscard]] std::vector<std::int64_t> retired_here() const;
  [[nodiscard]] std::vector<std::int64_t> retired_everywhere(Group& group) const;

  std::map<std::int64_t, Entry> entries_;
  std::int64_t next_serial_ = 0;
  std::shared_ptr<Dropped> dropped_ = std::make_shared<Dropped>();
};

}  // namespace gridloom::group
