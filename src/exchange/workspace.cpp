#include "exchange/workspace.hpp"

#include <algorithm>

namespace gridloom::exchange {

Workspace::Workspace(Site& site, int serial)
    : site_(site),
      serial_(serial),
      stream_order_(site.on_device() ? std::make_unique<device::StreamOrder>() : nullptr) {}

void Workspace::reserve(std::int64_t bytes, const std::string& subject) {
  if (site_.world.all(bytes <= bytes_)) return;
  bytes = std::max(bytes, bytes_);
  block_ = site_.heap.allocate(bytes, subject);
  bytes_ = bytes;
}

}  // namespace gridloom::exchange
