#include "executor/arguments.hpp"

#include <algorithm>
#include <string>

#include <gridloom/layout.hpp>

#include "support/fail.hpp"
#include "support/settings.hpp"

namespace gridloom::executor {
namespace {

/// One span, by the name that a message gives it.
struct Role {
  const char* name;
  std::size_t field;
  std::size_t fields;

  [[nodiscard]] std::string text() const {
    return fields > 1 ? fmt::format("{} span {}", name, field) : fmt::format("{} span", name);
  }
};

void check_memory(const Resources& resources, const void* data, const Role& role) {
  const device::Location location = device::locate(data);
  const bool on_host = location.kind == device::Location::host;
  if (location.kind == device::Location::managed) return;
  if (on_host == resources.on_device()) {
    refuse("the {} at {} is {} memory, but the context is for {} memory", role.text(), data,
           on_host ? "host" : "device", to_string(resources.options.memory));
  }
  if (!on_host && location.ordinal != resources.gpu) {
    refuse("the {} at {} is memory of GPU {}, but the context is bound to GPU {}", role.text(),
           data, location.ordinal, resources.gpu);
  }
}

/// Ranks that own nothing store nothing, whatever their layouts.
void check_layout(const Layout* made_for, const geometry::Placement& planned, const Role& role) {
  if (made_for == nullptr || (made_for->size() == 0 && planned.size() == 0)) return;
  const auto compare = [&](const char* what, const auto& its, const auto& needed) {
    if (its == needed) return;
    refuse(
        "the {} is an Array that was made for another layout: it has {} {}, and the call needs {}. "
        "To use it as plain memory, pass it as a span",
        role.text(), what, to_string(its), to_string(needed));
  };
  compare("extents", made_for->extents(), planned.decomposition().extents());
  compare("box", made_for->box(), planned.box());
  compare("order", made_for->order(), planned.options().order);
  compare("halo", made_for->halo(), planned.options().halo);
  compare("padding", made_for->padding(), planned.options().padding);
}

/// Returns its offset if it lies in the heap.
std::optional<std::int64_t> check_span(const Resources& resources, detail::Field span,
                                       const Footprint& needed, bool in_place, const Role& role) {
  // An array that has been moved from has neither memory nor a layout.
  if (!in_place && span.data != nullptr && needed.placement) {
    check_layout(span.layout, *needed.placement, role);
  }
  if (span.count < static_cast<std::size_t>(needed.elements())) {
    refuse("the {} is too short: it has {} elements, and its layout has {}", role.text(),
           span.count, needed.elements());
  }
  if (needed.elements() == 0) return 0;
  if (span.data == nullptr) refuse("the {} is null", role.text());
  const auto offset =
      resources.heap.offset_of(static_cast<const std::byte*>(span.data), needed.bytes());
  if (!offset) check_memory(resources, span.data, role);
  return offset;
}

void check_overlaps(const Requirements& requirements, const std::vector<Field>& fields) {
  for (std::size_t f = 0; f < fields.size(); ++f) {
    const Field& field = fields[f];
    if (field.in != field.out && overlap(requirements.input(field), requirements.output(field))) {
      refuse(
          "the {} partly overlaps the input span, starting {} bytes from it; in place, both "
          "must start at the same address",
          Role{"output", f, fields.size()}.text(), field.out - field.in);
    }
    for (std::size_t g = 0; g < fields.size(); ++g) {
      if (g != f && (overlap(requirements.input(fields[g]), requirements.output(field)) ||
                     overlap(requirements.output(fields[g]), requirements.output(field)))) {
        refuse("the span that field {} writes overlaps a span of field {}", f, g);
      }
    }
  }
}

/// Whether `fields` can buffer in `scratch`. Refuses if not, unless there is a workspace to turn
/// to.
bool can_buffer_in(std::span<std::byte> scratch, const Resources& resources,
                   const Requirements& requirements, const std::vector<Field>& fields) {
  const std::int64_t bytes =
      std::min<std::int64_t>(std::ssize(fields), requirements.fields_per_round) *
      requirements.scratch_bytes;
  const bool fits = std::ssize(scratch) >= bytes;
  const bool in_heap = resources.heap.offset_of(scratch.data(), bytes).has_value();
  if (!fits || (requirements.is_written_to && !in_heap)) {
    if (!requirements.symmetric_only) return false;
    refuse("the plan is symmetric_only, but the scratch span {}",
           fits ? "is not in an Array of its context"
                : fmt::format("has {} bytes, and the call needs {}", scratch.size(), bytes));
  }
  if (!in_heap) check_memory(resources, scratch.data(), {"scratch", 0, 1});
  const Use buffer(scratch.data(), bytes, true);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    if (overlap(requirements.input(fields[f]), buffer) ||
        overlap(requirements.output(fields[f]), buffer)) {
      refuse("the scratch span overlaps a span of field {}", f);
    }
  }
  return true;
}

}  // namespace

void check_size(const char* name, const geometry::Placement& placement,
                std::int64_t element_bytes) {
  if (placement.size() > (std::int64_t{1} << 50) / element_bytes) {
    refuse("{} with extents {}, halo {} and padding {} needs more than 2^50 bytes", name,
           to_string(placement.decomposition().extents()), to_string(placement.options().halo),
           to_string(placement.options().padding));
  }
}

std::byte* check_arguments(const Resources& resources, const Requirements& requirements,
                           detail::Fields in, detail::Fields out, std::vector<Field>& fields,
                           std::span<std::byte> scratch) {
  if (in.size() != out.size()) {
    refuse("there are {} input spans, but {} output spans", in.size(), out.size());
  }
  // A rank that owns nothing may well write its empty span as {}, which is also an empty list.
  const std::size_t count = std::max<std::size_t>(in.size(), 1);
  const auto span = [](detail::Fields all, std::size_t f) {
    return f < all.size() ? all[f] : detail::Field{};
  };

  if (!requirements.members.empty() && count != requirements.members.size()) {
    refuse("the plan has {} layouts, so a call takes as many fields, but this one has {}",
           requirements.members.size(), in.size());
  }

  fields.clear();
  for (std::size_t f = 0; f < count; ++f) {
    const Role output{requirements.single_span ? "field" : "output", f, count};
    const bool is_one_span = !requirements.single_span && span(in, f).data == span(out, f).data;
    if (!requirements.single_span) {
      check_span(resources, span(in, f), requirements.in, is_one_span, {"input", f, count});
    }
    const Requirements& own = requirements.of(f);
    const auto offset = check_span(resources, span(out, f), own.out, is_one_span, output);
    if (own.alignment > 1 &&
        reinterpret_cast<std::uintptr_t>(span(out, f).data) % own.alignment != 0) {
      refuse("the {} is not aligned to {} bytes", output.text(), own.alignment);
    }

    Field& field = fields.emplace_back();
    field.index = f;
    field.in = static_cast<const std::byte*>(span(in, f).data);
    field.out = static_cast<std::byte*>(const_cast<void*>(span(out, f).data));
    field.in_place = is_one_span && requirements.reads_while_writing &&
                     requirements.in.elements() > 0 && requirements.out.elements() > 0;
    field.in_place |= requirements.adds && requirements.scratch_bytes > 0;
    const bool is_writable = offset && !requirements.is_restrided;
    field.buffers_direct = field.in_place || (requirements.is_written_to && !is_writable);
    field.offset = offset.value_or(0);
    if (requirements.symmetric_only && scratch.empty() && (field.in_place || !is_writable)) {
      refuse("the plan is symmetric_only, but the {} is {}", output.text(),
             field.in_place ? "in place"
             : offset       ? "restrided"
                            : "not in an Array of its context");
    }
  }
  if (!requirements.members.empty() && std::ranges::any_of(fields, &Field::buffers_direct)) {
    for (Field& field : fields) field.buffers_direct = true;
  }
  check_overlaps(requirements, fields);
  const bool wants_scratch =
      !scratch.empty() && std::ranges::any_of(fields, &Field::buffers_direct);
  return wants_scratch && can_buffer_in(scratch, resources, requirements, fields) ? scratch.data()
                                                                                  : nullptr;
}

}  // namespace gridloom::executor
