#include "symmetric/memory_limit.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "group/agreement.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::symmetric {
namespace {

/// Containers may know one cgroup by different names, and different ones by the same.
std::string identity(const Cgroup& cgroup) {
  struct stat folder {};
  stat(cgroup.folder.c_str(), &folder);
  return fmt::format("({} {})", folder.st_dev, folder.st_ino);
}

}  // namespace

MemoryLimit::MemoryLimit(group::Group& world, std::shared_ptr<group::Group> host,
                         std::filesystem::path root)
    : world_(world), host_(std::move(host)), root_(std::move(root)) {
  std::string mine;
  group::all_or_none(world_, "Context", [&] {
    for (const Cgroup& cgroup : limited_cgroups(root_)) {
      limits_.push_back({cgroup, {}});
      mine += identity(cgroup);
    }
  });
  is_any_rank_limited_ = !world_.all(limits_.empty());
  if (!is_any_rank_limited_) return;
  const std::vector<std::string> everyone = host_->gather_padded(mine);
  for (Limit& limit : limits_) {
    const std::string name = identity(limit.cgroup);
    for (int rank = 0; rank < host_->size(); ++rank) {
      if (everyone[rank].find(name) != std::string::npos) limit.members.push_back(rank);
    }
  }
}

void MemoryLimit::check(std::int64_t bytes, const std::string& subject) const {
  // The kernel takes a tenth of a millisecond to answer, which is too long for a plan's signals.
  if (!is_any_rank_limited_ || world_.all(bytes < 4 * kib)) return;
  const std::vector<std::int64_t> sizes = host_->gather(bytes);
  group::all_or_none(world_, subject, [&] {
    for (const auto& [cgroup, members] : limits_) {
      double needed = 0;  // The sum of absurd sizes would overflow.
      for (const int rank : members) needed += static_cast<double>(sizes[rank]);
      const std::int64_t room = room_in(cgroup, root_);
      constexpr double with_page_tables = 1.005;
      if (needed * with_page_tables <= static_cast<double>(room)) continue;
      fail(ErrorKind::out_of_memory,
           "cannot allocate {:.0f} bytes on {} ranks: the cgroup {} has only {} left of its memory "
           "limit of {}; ask the batch system or the container for more memory",
           needed, members.size(), cgroup.folder.string(), std::max<std::int64_t>(room, 0),
           cgroup.limit);
    }
  });
}

}  // namespace gridloom::symmetric
