#include "executor/claim.hpp"

#include <algorithm>

#include "group/per_thread.hpp"
#include "group/progress.hpp"
#include "support/fail.hpp"

namespace gridloom::executor {
namespace {

/// Room for so many calls in flight is made at planning.
constexpr std::size_t usual_claims = 64;

/// One thread's claims. The entry of one that was withdrawn is empty until the next is published.
struct Published {
  Published() { claims.reserve(usual_claims); }
  std::vector<std::weak_ptr<Claim>> claims;
};

std::vector<std::weak_ptr<Claim>>& published() { return group::per_thread<Published>().claims; }

}  // namespace

Claim::Claim(const Streams* streams) : streams_(streams) {
  earlier_.reserve(published().capacity());
}

void Claim::find_earlier(const Requirements& requirements, std::span<const Field> fields) {
  earlier_.clear();
  for (const std::weak_ptr<Claim>& entry : published()) {
    const auto other = entry.lock();
    const auto is_in_the_way = [&](const Field& field) {
      return other->conflicts_with(requirements.input(field)) ||
             other->conflicts_with(requirements.output(field));
    };
    if (other && std::ranges::any_of(fields, is_in_the_way)) {
      earlier_.push_back({entry, other->call_});
    }
  }
}

bool Claim::is_clear(Stream stream) {
  std::erase_if(earlier_, [&](const Earlier& earlier) {
    const auto other = earlier.claim.lock();
    return !other || other->gives_way(earlier.call,
                                      streams_ != nullptr ? std::optional(stream) : std::nullopt);
  });
  return earlier_.empty();
}

void Claim::publish(const Requirements& requirements, std::span<const Field> fields,
                    Stream stream) {
  std::erase_if(published(), [](const std::weak_ptr<Claim>& entry) {
    const auto other = entry.lock();
    return !other || other->fields_.empty();
  });
  published().push_back(weak_from_this());
  ++call_;
  requirements_ = &requirements;
  fields_ = fields;
  stream_ = stream;
  is_active_ = true;
}

void Claim::withdraw() {
  if (std::exchange(fields_, {}).empty()) return;
  // The entry stays in its place, since a wait may be walking the list.
  for (std::weak_ptr<Claim>& entry : published()) {
    if (entry.lock().get() == this) entry.reset();
  }
}

void Claim::await(const Resources& resources, const Use& use, Stream stream) {
  const auto follower = resources.on_device() ? std::optional(stream) : std::nullopt;
  for (const std::weak_ptr<Claim>& entry : published()) {
    const auto other = entry.lock();
    if (!other || !other->conflicts_with(use)) continue;
    group::wait_until([&] { return other->gives_way(other->call_, follower); });
  }
}

bool Claim::conflicts_with(const Use& use) const {
  return std::ranges::any_of(fields_, [&](const Field& field) {
    return conflict(use, requirements_->input(field)) ||
           conflict(use, requirements_->output(field));
  });
}

bool Claim::gives_way(std::uint64_t call, std::optional<Stream> follower) const {
  if (is_active_ && call == call_) return false;
  if (error_ && call == call_) {
    fail(error_->kind(), "it needs the cells of a started call, which has failed: {}",
         error_->what());
  }
  if (streams_ == nullptr) return true;
  // A graph is ordered against work outside it only when it is launched.
  if (streams_->capture() != (follower ? device::capture_id(*follower) : 0)) return true;
  if (!follower) return device::is_idle(stream_);
  streams_->join(*follower);
  return true;
}

}  // namespace gridloom::executor
