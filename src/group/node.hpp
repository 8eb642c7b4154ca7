#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "group/group.hpp"

namespace gridloom::group {

/// The ranks of a context that can map each other's memory.
class Node {
 public:
  /// Collective over `members`, which is part of `world`.
  Node(const Group& world, std::shared_ptr<Group> members)
      : members_(std::move(members)), ranks_(members_->gather(world.rank())) {}

  [[nodiscard]] Group& members() const { return *members_; }
  [[nodiscard]] int size() const { return members_->size(); }
  /// This rank's place among the members.
  [[nodiscard]] int place() const { return members_->rank(); }
  /// The members' ranks in the context, rising.
  [[nodiscard]] const std::vector<int>& ranks() const { return ranks_; }

  [[nodiscard]] std::optional<int> place_of(int rank) const {
    const auto found = std::lower_bound(ranks_.begin(), ranks_.end(), rank);
    if (found == ranks_.end() || *found != rank) return std::nullopt;
    return static_cast<int>(found - ranks_.begin());
  }

 private:
  std::shared_ptr<Group> members_;
  std::vector<int> ranks_;
};

}  // namespace gridloom::group
