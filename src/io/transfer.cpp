#include "io/transfer.hpp"

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "group/progress.hpp"

namespace gridloom::io {

using detail::Access;

void Operand::check(const Context& context, group::Shared& shared) const {
  detail::Runtime& runtime = *Access::runtime(context);
  const Element& element = element_of(type);
  detail::check_layout(runtime, "layout", Access::placement(layout), element.bytes, shared);
  if (staging_bytes < Shuffle::buffers * element.bytes) {
    refuse("staging_bytes = {} must be at least {}", staging_bytes,
           Shuffle::buffers * element.bytes);
  }

  if (runtime.resources().on_device() && device::capture_id(stream) != 0) {
    fail(ErrorKind::unsupported, "a call that waits for a file cannot be captured in a graph");
  }
  detail::check_field(runtime, Access::placement(layout), element.bytes, field, is_written, stream);
  shared.add("type", element.name);
  shared.add("staging_bytes", staging_bytes);
}

Transfer::Transfer(const Call& call, const Operand& operand, const FileInfo& info)
    : call_(call),
      cells_(static_cast<std::byte*>(const_cast<void*>(operand.field.data))),
      rank_(call.world().rank()),
      element_(element_of(info.type)),
      stripes_(info, std::min(operand.staging_bytes / Shuffle::buffers, gib) / element_.bytes,
               call.world().size()) {
  const auto messengers = call.world().split(0);
  call.on_all([&] {
    executor::Resources& resources = call.runtime().resources();
    // Freeing a GPU's memory waits for the device, which may be waiting for this thread.
    if (resources.on_device()) group::complete_all();
    call.runtime().synchronize(operand.stream);
    shuffle_.emplace(resources, messengers, Access::placement(operand.layout), stripes_,
                     element_.bytes, operand.stream);
  });
}

void Transfer::write(const File* file, std::int64_t start) {
  for (std::int64_t round = 0; round < stripes_.rounds(); ++round) {
    call_.on_all([&] { shuffle_->gather(round, cells_); });
    call_.on_storage([&] {
      const std::span<std::byte> stripe = shuffle_->stripe(round);
      if (!stripe.empty()) file->write(start + offset(round), stripe);
    });
  }
}

void Transfer::read(const File* file, std::int64_t start, bool swapped) {
  for (std::int64_t round = 0; round < stripes_.rounds(); ++round) {
    call_.on_storage([&] {
      const std::span<std::byte> stripe = shuffle_->stripe(round);
      if (stripe.empty()) return;
      file->read(start + offset(round), stripe);
      decode(stripe, element_, swapped);
    });
    call_.on_all([&] { shuffle_->scatter(round, cells_); });
  }
}

}  // namespace gridloom::io
