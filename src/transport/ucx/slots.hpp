#pragma once

#include <algorithm>
#include <cstdint>
#include <new>
#include <vector>

#include "device/runtime.hpp"
#include "transport/ucx/peer.hpp"

namespace gridloom::transport::ucx {

struct Outgoing {
  enum Stage { free, packed, putting, signalling } stage = free;
  const Peer* peer = nullptr;
  const std::byte* from = nullptr;
  Message message{};
  std::uint64_t serial = 0;  ///< Of the credit that it needs.
  Note arrival{};
  Request request{};
};

struct Incoming {
  bool is_awaited = false;
  const Peer* peer = nullptr;
  Note credit{};
  Request request{};
};

/// All of a channel that UCX or a peer may touch, and that must therefore outlast any transfer.
struct Slots {
  Slots(const Fabric& fabric, const ChannelSpec& spec)
      : slot_bytes(spec.slot_bytes),
        out(spec.send_slots),
        in(spec.receive_slots),
        staging(allocate(fabric, send_offset(spec.send_slots))),
        stored(fabric.stages_on_host() ? Segment(fabric, nullptr, 0)
                                       : Segment(fabric, spec.stored, spec.stored_bytes)) {}

  [[nodiscard]] std::int64_t receive_offset(int slot) const { return slot * slot_bytes; }
  [[nodiscard]] std::int64_t send_offset(int slot) const {
    return (std::ssize(in) + slot) * slot_bytes;
  }
  Incoming& receiving_at(std::int64_t offset) { return in[offset / slot_bytes]; }

  [[nodiscard]] bool has_requests() const {
    const auto is_busy = [](const auto& slot) { return is_under_way(slot.request); };
    return std::any_of(out.begin(), out.end(), is_busy) ||
           std::any_of(in.begin(), in.end(), is_busy);
  }

  [[nodiscard]] bool has_credit_out() const {
    return std::any_of(in.begin(), in.end(), [](const Incoming& slot) { return slot.is_awaited; });
  }

  std::int64_t slot_bytes;
  std::vector<Outgoing> out;
  std::vector<Incoming> in;
  Segment staging;
  Segment stored;  ///< Only read, and registered so that no put has to.

 private:
  static Segment allocate(const Fabric& fabric, std::int64_t bytes) {
    if (bytes == 0) return {fabric, nullptr, 0};
    if (fabric.stages_on_host()) return {fabric, device::allocate_pinned(bytes), bytes};
    if (fabric.on_device) return {fabric, device::allocate(bytes), bytes};
    constexpr std::align_val_t page{4096};
    // Zeroed, so that the first call takes no page faults.
    const device::Buffer memory(new (page) std::byte[bytes](),
                                [](std::byte* start) { operator delete[](start, page); });
    return {fabric, memory, bytes};
  }
};

}  // namespace gridloom::transport::ucx
