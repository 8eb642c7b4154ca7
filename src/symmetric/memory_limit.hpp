#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "group/group.hpp"
#include "symmetric/cgroups.hpp"

namespace gridloom::symmetric {

/// Refuses host memory for which a cgroup has no room. Ranks allocate at the same moment, so it
/// adds up those that are in one cgroup.
class MemoryLimit {
 public:
  /// Collective over `world`, of which `host` has the ranks on this machine. So is `check`.
  MemoryLimit(group::Group& world, std::shared_ptr<group::Group> host,
              std::filesystem::path root = "/");

  /// Fails on all ranks unless each can have its `bytes` more.
  void check(std::int64_t bytes, const std::string& subject) const;

 private:
  struct Limit {
    Cgroup cgroup;
    std::vector<int> members;  ///< Ranks of `host_`.
  };

  group::Group& world_;
  std::shared_ptr<group::Group> host_;
  std::filesystem::path root_;
  std::vector<Limit> limits_;
  bool is_any_rank_limited_ = false;
};

}  // namespace gridloom::symmetric
