#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "transport/ucx/fabric.hpp"

namespace gridloom::transport::ucx {

/// What opens a segment's card. The packed key follows, unless the segment is empty.
struct CardHeader {
  std::uint64_t port = 0;
  /// Keys that compare equal say nothing about addresses, so each peer's is kept.
  std::uint64_t base = 0;
  std::int64_t bytes = 0;
};

/// Memory that puts read or write, registered with UCX. It keeps that memory alive.
class Segment {
 public:
  /// `memory` is of the fabric's type, and `bytes` may be 0.
  Segment(const Fabric& fabric, std::shared_ptr<std::byte> memory, std::int64_t bytes);

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// What a peer needs to write here, and to send notes to the queue at `port`.
  [[nodiscard]] std::string card(std::uint64_t port) const;

 private:
  ucp_context_h context_;
  std::shared_ptr<std::byte> memory_;
  std::int64_t bytes_;
  std::shared_ptr<ucp_mem> registration_;
};

}  // namespace gridloom::transport::ucx
