#include "io/transfer.hpp"

#include "api/access.hpp"
#include "api/arguments.hpp"

namespace gridloom::io {

using detail::Access;

void Operand::check(const Context& context, group::Shared& shared) const {
  detail::Runtime& runtime = *Access::runtime(context);
  const Element& element = element_of(type);
  detail::check_layout(runtime, "layout", Access::placement(layout), element.bytes, shared);
  items_per_buffer(staging_bytes, Shuffle::buffers, element.bytes);

  if (runtime.resources().on_device() && device::capture_id(stream) != 0) {
    fail(ErrorKind::unsupported, "a call that waits for a file cannot be captured in a graph");
  }
  detail::FieldCheck(Access::placement(layout), element.bytes)
      .admit(runtime, field, is_written, stream);
  shared.add("type", element.name);
  shared.add("staging_bytes", staging_bytes);
}

Stripes Operand::stripes(const FileInfo& info, int ranks) const {
  return {info, items_per_buffer(staging_bytes, Shuffle::buffers, element_of(type).bytes), ranks};
}

Transfer::Transfer(const Call& call, const Operand& operand, const FileInfo& info)
    : call_(call),
      cells_(static_cast<std::byte*>(const_cast<void*>(operand.field.data))),
      rank_(call.world().rank()),
      element_(element_of(info.type)),
      stripes_(operand.stripes(info, call.world().size())) {
  const auto messengers = call.world().split(0);
  call.on_all([&] {
    await_stream(call.runtime(), operand.stream);
    shuffle_.emplace(call.runtime().resources(), messengers, Access::placement(operand.layout),
                     stripes_, element_.bytes, operand.stream);
  });
}

void Transfer::write(const File* file, std::int64_t start) {
  for (std::int64_t round = 0; round < stripes_.rounds(); ++round) {
    call_.on_all([&] { shuffle_->gather(round, cells_); });
    call_.on_storage([&] {
      const std::span<std::byte> stripe = shuffle_->stripe(round);
      if (!stripe.empty()) file->write(start + first_cell(round) * element_.bytes, stripe);
    });
  }
}

void Transfer::read(const std::function<void(std::int64_t, std::span<std::byte>)>& fetch) {
  for (std::int64_t round = 0; round < stripes_.rounds(); ++round) {
    call_.on_storage([&] {
      const std::span<std::byte> stripe = shuffle_->stripe(round);
      if (!stripe.empty()) fetch(first_cell(round), stripe);
    });
    call_.on_all([&] { shuffle_->scatter(round, cells_); });
  }
}

}  // namespace gridloom::io
