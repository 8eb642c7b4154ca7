#include "group/ledger.hpp"

#include <algorithm>
#include <utility>

#include "group/agreement.hpp"

namespace gridloom::group {

void Ledger::enter(std::shared_ptr<const void> resource, std::function<void()> release) {
  entries_.push_back({std::move(resource), std::move(release)});
}

void Ledger::collect(Group& group, const std::function<void()>& settle) {
  // One resource may hold the last reference to another, hence the loop.
  for (bool settled = false;; settled = true) {
    std::vector<std::int64_t> retired;
    retired.reserve(entries_.size());
    for (const Entry& entry : entries_) retired.push_back(entry.resource.use_count() == 1 ? 1 : 0);
    group.reduce(retired, MPI_MIN);
    if (std::count(retired.begin(), retired.end(), 1) == 0) return;

    if (!settled) all_or_none(group, "releasing memory", settle);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (retired[i] == 0) continue;
      if (entries_[i].release) entries_[i].release();
      entries_[i] = {};
    }
    std::erase_if(entries_, [](const Entry& entry) { return !entry.resource; });
  }
}

}  // namespace gridloom::group
