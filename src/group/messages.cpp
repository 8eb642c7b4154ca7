#include "group/messages.hpp"

#include "group/progress.hpp"
#include "support/fail.hpp"

namespace gridloom::group {
namespace {

/// A rank that has merely left may well have done its part.
void follow_failed_rank(ExitNotices& notices) {
  notices.listen();
  const auto missing = notices.missing();
  if (!missing || missing->cause == Departure::left) return;
  notices.give_up(*missing);
  fail(ErrorKind::peer_failed, "rank {} gave up; its own error says why", missing->rank);
}

}  // namespace

void post(const Group& group, Tag tag, std::span<const std::byte> bytes,
          std::span<const int> ranks) noexcept {
  Communicator& comm = communicator_of(group);
  if (!ranks.empty() && comm.is_open()) comm.post(ranks, tag, bytes);
}

std::optional<int> poll(const Group& group, Tag tag, std::span<std::byte> bytes) {
  Communicator& comm = communicator_of(group);
  const auto found = comm.is_open() ? comm.probe(tag) : std::nullopt;
  if (!found) return std::nullopt;
  // So short a message has arrived whole.
  for (const auto request = comm.receive(found->sender, tag, bytes); !request->test();) {
  }
  return found->sender;
}

Messages::~Messages() {
  if (!requests_.empty()) group_.hold_until_freed(memory_);
}

void Messages::send(int peer, std::span<const std::byte> bytes) {
  peers_.push_back(peer);
  requests_.push_back(communicator_of(group_).send(peer, message_tag, bytes));
}

void Messages::receive(int peer, std::span<std::byte> bytes) {
  peers_.push_back(peer);
  requests_.push_back(communicator_of(group_).receive(peer, message_tag, bytes));
}

void Messages::wait() {
  for (std::size_t i = 0; i < requests_.size(); ++i) {
    IdleTimer timer;
    const auto is_complete = [&] {
      if (requests_[i]->test()) return true;
      if (timer.idle_seconds() > seconds_before_suspicion)
        follow_failed_rank(group_.exit_notices());
      return false;
    };
    if (wait_until(is_complete, group_.timeout())) continue;
    fail(ErrorKind::timeout, "it waited {} s for rank {} (GRIDLOOM_TIMEOUT sets the limit)",
         group_.timeout(), peers_[i]);
  }
  requests_.clear();
  peers_.clear();
}

}  // namespace gridloom::group
