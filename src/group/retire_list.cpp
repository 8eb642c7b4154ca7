#include "group/retire_list.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "group/agreement.hpp"

namespace gridloom::group {

std::shared_ptr<const void> RetireList::add(std::shared_ptr<const void> resource,
                                            std::function<void()> release) {
  const std::int64_t serial = next_serial_++;
  entries_.emplace(serial, Entry{resource, std::move(release)});
  const void* const address = resource.get();
  return {address, [held = std::move(resource), dropped = dropped_, serial](const void*) mutable {
            held.reset();
            const std::lock_guard lock(dropped->mutex);
            dropped->serials.insert(serial);
          }};
}

std::vector<std::int64_t> RetireList::retired_here() const {
  const std::lock_guard lock(dropped_->mutex);
  std::vector<std::int64_t> retired;
  std::ranges::copy_if(dropped_->serials, std::back_inserter(retired), [&](std::int64_t serial) {
    return entries_.at(serial).resource.use_count() == 1;
  });
  return retired;
}

// The rank that has retired the fewest proposes them, and the others strike out what they hold.
std::vector<std::int64_t> RetireList::retired_everywhere(Group& group) const {
  const std::vector<std::int64_t> mine = retired_here();
  const std::int64_t bid = std::ssize(mine) * group.size() + group.rank();
  const std::int64_t lowest = -group.max(-bid);
  std::vector<std::int64_t> serials =
      bid == lowest ? mine : std::vector<std::int64_t>(lowest / group.size());
  group.reduce(serials, Reduction::max);
  for (std::int64_t& serial : serials) {
    if (!std::ranges::binary_search(mine, serial)) serial = -1;
  }
  group.reduce(serials, Reduction::min);
  std::erase(serials, -1);
  return serials;
}

void RetireList::collect(Group& group, const std::function<void()>& settle) {
  // One resource may hold the last reference to another, hence the loop.
  for (bool settled = false;; settled = true) {
    const std::vector<std::int64_t> retired = retired_everywhere(group);
    if (retired.empty()) return;

    if (!settled) all_or_none(group, "releasing memory", settle);
    for (const std::int64_t serial : retired) {
      if (const Entry& entry = entries_.at(serial); entry.release) entry.release();
      entries_.erase(serial);
      const std::lock_guard lock(dropped_->mutex);
      dropped_->serials.erase(serial);
    }
  }
}

}  // namespace gridloom::group
