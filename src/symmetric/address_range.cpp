#include "symmetric/address_range.hpp"

#include <algorithm>
#include <utility>

#include "group/agreement.hpp"
#include "support/fail.hpp"

namespace gridloom::symmetric {

AddressRange::Segment::Segment(std::shared_ptr<AddressRange> window,
                               std::vector<std::int64_t> bounds)
    : window_(std::move(window)), bounds_(std::move(bounds)) {}

AddressRange::Segment::~Segment() {
  for (const int place : mapped_) window_->pages_->unmap(part(place), bytes(place));
  window_->ranges_.give_back(bounds_[0], bytes());
}

AddressRange::AddressRange(group::Group& world, const group::Node& node,
                           std::unique_ptr<Pages> pages)
    : world_(world), node_(node), pages_(std::move(pages)) {
  // Twice the memory leaves room for gaps. Addresses cost nothing until they are mapped.
  std::int64_t size = round_up(2 * pages_->capacity(), gib);
  group::all_or_none(world_, "Context", [&] {
    while ((base_ = pages_->reserve(size)) == nullptr) {
      size = round_up(size / 2, 32 * mib);
      if (size <= 64 * mib)
        fail(ErrorKind::out_of_memory, "no address space is left; raise ulimit -v");
    }
    reservation_ = {base_, [this, size](std::byte* base) { pages_->release(base, size); }};
    if (node_.size() > 1) fd_socket_ = std::make_unique<FdSocket>();
  });
  size_ = -node_.members().max(-size);
  ranges_ = Ranges(size_);
  if (fd_socket_) addresses_ = node_.members().gather(fd_socket_->address());
  largest_node_ = static_cast<int>(world_.max(node_.size()));
}

std::shared_ptr<AddressRange::Segment> AddressRange::lay_out(
    const std::vector<std::int64_t>& sizes) {
  const std::int64_t largest = *std::max_element(sizes.begin(), sizes.end());
  const std::int64_t granule = pages_->granule(largest);
  std::vector<std::int64_t> bounds{0};
  for (const std::int64_t size : sizes) {
    bounds.push_back(bounds.back() + round_up(std::min(size, pages_->capacity() + 1), granule));
  }
  if (bounds.back() > pages_->capacity()) {
    fail(ErrorKind::out_of_memory,
         "cannot allocate up to {} bytes on each of {} ranks of a node that has {} bytes", largest,
         sizes.size(), pages_->capacity());
  }
  const auto start = ranges_.take(bounds.back(), granule);
  if (!start) {
    fail(
        ErrorKind::out_of_memory,
        "cannot allocate up to {} bytes on each of {} ranks: the node's arrays have used up the {} "
        "bytes of addresses that the context has for them{}",
        largest, sizes.size(), size_, size_ < 2 * pages_->capacity() ? "; raise ulimit -v" : "");
  }
  for (std::int64_t& bound : bounds) bound += *start;
  return std::make_shared<Segment>(shared_from_this(), std::move(bounds));
}

void AddressRange::map_arrivals(Segment& segment) {
  while (const auto parcel = fd_socket_ ? fd_socket_->receive() : std::nullopt) {
    const int place = parcel->sender;
    if (place < 0 || place >= node_.size()) continue;
    segment.mapped_.push_back(place);
    pages_->map_shared(segment.part(place), segment.bytes(place), parcel->descriptor);
  }
}

std::shared_ptr<AddressRange::Segment> AddressRange::map(const std::vector<std::int64_t>& sizes,
                                                         std::int64_t used,
                                                         const std::string& subject) {
  const int me = node_.place();
  std::shared_ptr<Segment> segment;
  Descriptor mine;
  group::all_or_none(world_, subject, [&] {
    while (fd_socket_ && fd_socket_->receive()) {  // Left over from an allocation that failed.
    }
    if (sizes.empty()) return;
    segment = lay_out(sizes);
    segment->mapped_.push_back(me);
    mine = pages_->map_new(segment->part(me), segment->bytes(me), used);
  });

  // The kernel limits how many descriptors a user has in transit, so large nodes take turns. Each
  // agreement proves that a turn's parcels are waiting, so no rank waits for one that never comes.
  const int per_turn = std::max(1, 256 / largest_node_);
  for (int first = 1; first < largest_node_; first += per_turn) {
    group::all_or_none(world_, subject, [&] {
      if (!segment) return;
      map_arrivals(*segment);
      for (int step = first; step < std::min(first + per_turn, node_.size()); ++step) {
        FdSocket::send(addresses_[(me + step) % node_.size()], me, mine);
      }
    });
  }
  group::all_or_none(world_, subject, [&] {
    if (!segment) return;
    map_arrivals(*segment);
    if (std::ssize(segment->mapped_) != node_.size()) {
      fail(ErrorKind::system, "a peer's shared memory did not arrive");
    }
  });
  return segment;
}

}  // namespace gridloom::symmetric
