#include "group/notices.hpp"

#include "group/messages.hpp"

namespace gridloom::group {

void Notices::send(const Notice& notice, std::span<const int> ranks) const noexcept {
  post(group_, notice_tag, std::as_bytes(std::span(&notice, 1)), ranks);
}

void Notices::poll() {
  Notice notice;
  const auto bytes = std::as_writable_bytes(std::span(&notice, 1));
  while (const auto sender = group::poll(group_, notice_tag, bytes)) {
    const std::pair key(notice.plan, *sender);
    if (notice.call == passing) received_.erase(key);
    received_.try_emplace(key, Received{notice, std::chrono::steady_clock::now()});
  }
}

const Notices::Received* Notices::from(int rank, std::uint64_t plan) const {
  const auto found = received_.find({plan, rank});
  return found == received_.end() ? nullptr : &found->second;
}

void Notices::forget(std::uint64_t plan) {
  received_.erase(received_.lower_bound({plan, 0}), received_.lower_bound({plan + 1, 0}));
}

}  // namespace gridloom::group
