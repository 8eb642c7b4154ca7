// Messages between the hosts of a group's ranks, for all that is not a plan's call. None waits.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "group/group.hpp"

namespace gridloom::group {

/// Sends a copy of a few `bytes` to each of `ranks`, and never asks what became of it.
void post(const Group& group, Tag tag, std::span<const std::byte> bytes,
          std::span<const int> ranks) noexcept;

/// Takes in one message that was posted with `tag`, if any has arrived, and returns its sender.
std::optional<int> poll(const Group& group, Tag tag, std::span<std::byte> bytes);

/// Messages that both ends expect. Those between two ranks match in the order of posting.
class Messages {
 public:
  /// They all start or end in `memory`. If any is left incomplete, that lives as long as the group.
  Messages(const Group& group, std::shared_ptr<const void> memory)
      : group_(group), memory_(std::move(memory)) {}
  Messages(Messages&&) = default;
  ~Messages();

  void send(int peer, std::span<const std::byte> bytes);
  void receive(int peer, std::span<std::byte> bytes);

  /// Waits for all, while other calls advance. Throws if one takes longer than the group's timeout.
  void wait();

 private:
  const Group& group_;
  std::shared_ptr<const void> memory_;
  Requests requests_;
  std::vector<int> peers_;
};

}  // namespace gridloom::group
