#include "io/shuffle.hpp"

namespace gridloom::io {

Shuffle::Shuffle(const executor::Resources& resources, std::shared_ptr<group::Group> group,
                 const geometry::Placement& placement, const Stripes& stripes,
                 std::int64_t element_bytes, Stream stream)
    : group_(std::move(group)),
      placement_(placement),
      stripes_(stripes),
      element_bytes_(element_bytes),
      on_gpu_(resources.on_device()),
      staging_(resources, buffers, stripes.largest() * element_bytes, on_gpu_, stream) {}

std::span<std::byte> Shuffle::stripe(std::int64_t round) const {
  const std::size_t bytes = stripes_.box(group_->rank(), round).volume() * element_bytes_;
  return {address(in_stripe), bytes};
}

void Shuffle::gather(std::int64_t round, const std::byte* array) {
  round_ = round;
  array_ = const_cast<std::byte*>(array);
  const Parts theirs = stripe_parts();
  group::Messages arrivals = post(receive, theirs, in_stripe_messages);
  for (const Parts& ours : array_parts()) {
    copy(ours, in_array, in_array_messages);
    post(send, ours, in_array_messages).wait();
  }
  copy(own_part(), in_array, in_stripe);
  arrivals.wait();
  copy(theirs, in_stripe_messages, in_stripe);
  staging_.finish();
}

void Shuffle::scatter(std::int64_t round, std::byte* array) {
  round_ = round;
  array_ = array;
  const Parts theirs = stripe_parts();
  copy(theirs, in_stripe, in_stripe_messages);
  group::Messages departures = post(send, theirs, in_stripe_messages);
  for (const Parts& ours : array_parts()) {
    post(receive, ours, in_array_messages).wait();
    copy(ours, in_array_messages, in_array);
  }
  copy(own_part(), in_stripe, in_array);
  departures.wait();
  staging_.finish();
}

Shuffle::Parts Shuffle::own_part() const {
  const Box box = geometry::intersection(placement_.box(), stripes_.box(group_->rank(), round_));
  return box.empty() ? Parts{} : Parts{{group_->rank(), box, 0}};
}

Shuffle::Parts Shuffle::stripe_parts() const {
  const Box stripe = stripes_.box(group_->rank(), round_);
  if (stripe.empty()) return {};
  Parts parts;
  std::int64_t packed = 0;
  for (const int peer : placement_.decomposition().owners(stripe)) {
    if (peer == group_->rank()) continue;
    const Box box = geometry::intersection(stripe, placement_.decomposition().box(peer));
    parts.push_back({peer, box, packed});
    packed += box.volume();
  }
  return parts;
}

std::vector<Shuffle::Parts> Shuffle::array_parts() const {
  std::vector<Parts> bufferfuls;
  std::int64_t packed = 0;
  for (int distance = 1; distance < group_->size(); ++distance) {
    const int peer = (group_->rank() + distance) % group_->size();
    const Box box = geometry::intersection(placement_.box(), stripes_.box(peer, round_));
    if (box.empty()) continue;
    if (bufferfuls.empty() || packed + box.volume() > stripes_.largest()) {
      bufferfuls.emplace_back();
      packed = 0;
    }
    bufferfuls.back().push_back({peer, box, packed});
    packed += box.volume();
  }
  return bufferfuls;
}

std::byte* Shuffle::address(Place place) const {
  if (place == in_array) return array_;
  return staging_.buffer(place - in_stripe);
}

geometry::View Shuffle::view(const Part& part, Place place) const {
  if (place == in_array) return placement_.view(part.box);
  if (place != in_stripe) {
    return geometry::dense_view(part.box.extents(), stripes_.order(), part.packed_at);
  }
  const Box stripe = stripes_.box(group_->rank(), round_);
  return geometry::dense_view(stripe.extents(), stripes_.order())
      .at(geometry::shifted(part.box, geometry::negated(stripe.lo)).lo);
}

void Shuffle::copy(const Parts& parts, Place from, Place to) {
  kernels::Batch batch;
  for (const Part& part : parts) {
    batch.push_back({part.box.extents(), view(part, from), view(part, to), element_bytes_});
  }
  staging_.copy(batch, {address(from), address(to)},
                on_gpu_ && (from == in_array || to == in_array),
                to == in_array ? placement_.size() * element_bytes_ : 0);
}

group::Messages Shuffle::post(Direction direction, const Parts& parts, Place place) const {
  group::Messages messages = staging_.messages(*group_);
  for (const Part& part : parts) {
    const std::span bytes(address(place) + part.packed_at * element_bytes_,
                          part.box.volume() * element_bytes_);
    direction == send ? messages.send(part.peer, bytes) : messages.receive(part.peer, bytes);
  }
  return messages;
}

}  // namespace gridloom::io
