#include "exchange/admission.hpp"

#include <algorithm>
#include <string>

#include <gridloom/layout.hpp>

#include "support/fail.hpp"
#include "support/settings.hpp"

namespace gridloom::exchange {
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

void check_memory(const Site& site, const void* data, const Role& role) {
  const device::Location location = device::locate(data);
  const bool on_host = location.kind == device::Location::host;
  if (location.kind == device::Location::managed) return;
  if (on_host == site.on_device()) {
    refuse("the {} at {} is {} memory, but the context is for {} memory", role.text(), data,
           on_host ? "host" : "device", to_string(site.options.memory));
  }
  if (!on_host && location.ordinal != site.gpu) {
    refuse("the {} at {} is memory of GPU {}, but the context is bound to GPU {}", role.text(),
           data, location.ordinal, site.gpu);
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
std::optional<std::int64_t> check_span(const Site& site, detail::Field span,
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
  const auto offset = site.heap.offset_of(static_cast<const std::byte*>(span.data), needed.bytes());
  if (!offset) check_memory(site, span.data, role);
  return offset;
}

void check_overlaps(const Contract& contract, const std::vector<Field>& fields) {
  for (std::size_t f = 0; f < fields.size(); ++f) {
    const Field& field = fields[f];
    if (field.in != field.out && overlap(contract.input(field), contract.output(field))) {
      refuse(
          "the {} partly overlaps the input span, starting {} bytes from it; in place, both "
          "must start at the same address",
          Role{"output", f, fields.size()}.text(), field.out - field.in);
    }
    for (std::size_t g = 0; g < fields.size(); ++g) {
      if (g != f && (overlap(contract.input(fields[g]), contract.output(field)) ||
                     overlap(contract.output(fields[g]), contract.output(field)))) {
        refuse("the span that field {} writes overlaps a span of field {}", f, g);
      }
    }
  }
}

/// Whether `fields` can park in `scratch`. Refuses if not, unless there is a workspace to turn to.
bool can_park_in(std::span<std::byte> scratch, const Site& site, const Contract& contract,
                 const std::vector<Field>& fields) {
  const std::int64_t bytes = std::min<std::int64_t>(std::ssize(fields), contract.fields_per_round) *
                             contract.scratch_bytes;
  const bool fits = std::ssize(scratch) >= bytes;
  const bool in_heap = site.heap.offset_of(scratch.data(), bytes).has_value();
  if (!fits || (contract.is_written_to && !in_heap)) {
    if (!contract.symmetric_only) return false;
    refuse("the plan is symmetric_only, but the scratch span {}",
           fits ? "is not in an Array of its context"
                : fmt::format("has {} bytes, and the call needs {}", scratch.size(), bytes));
  }
  if (!in_heap) check_memory(site, scratch.data(), {"scratch", 0, 1});
  const Use parking(scratch.data(), bytes, true);
  for (std::size_t f = 0; f < fields.size(); ++f) {
    if (overlap(contract.input(fields[f]), parking) ||
        overlap(contract.output(fields[f]), parking)) {
      refuse("the scratch span overlaps a span of field {}", f);
    }
  }
  return true;
}

}  // namespace

std::byte* admit(const Site& site, const Contract& contract, detail::Fields in, detail::Fields out,
                 std::vector<Field>& fields, std::span<std::byte> scratch) {
  if (in.size() != out.size()) {
    refuse("there are {} input spans, but {} output spans", in.size(), out.size());
  }
  // A rank that owns nothing may well write its empty span as {}, which is also an empty list.
  const std::size_t count = std::max<std::size_t>(in.size(), 1);
  const auto span = [](detail::Fields all, std::size_t f) {
    return f < all.size() ? all[f] : detail::Field{};
  };

  fields.clear();
  for (std::size_t f = 0; f < count; ++f) {
    const Role output{contract.single_span ? "field" : "output", f, count};
    const bool is_one_span = !contract.single_span && span(in, f).data == span(out, f).data;
    if (!contract.single_span) {
      check_span(site, span(in, f), contract.in, is_one_span, {"input", f, count});
    }
    const auto offset = check_span(site, span(out, f), contract.out, is_one_span, output);

    Field& field = fields.emplace_back();
    field.in = static_cast<const std::byte*>(span(in, f).data);
    field.out = static_cast<std::byte*>(const_cast<void*>(span(out, f).data));
    field.in_place = is_one_span && contract.in.elements() > 0 && contract.out.elements() > 0;
    const bool is_writable = offset && !contract.is_restrided;
    field.parks_direct = field.in_place || (contract.is_written_to && !is_writable);
    field.offset = offset.value_or(0);
    if (contract.symmetric_only && scratch.empty() && (field.in_place || !is_writable)) {
      refuse("the plan is symmetric_only, but the {} is {}", output.text(),
             field.in_place ? "in place"
             : offset       ? "restrided"
                            : "not in an Array of its context");
    }
  }
  check_overlaps(contract, fields);
  const bool wants_scratch = !scratch.empty() && std::ranges::any_of(fields, &Field::parks_direct);
  return wants_scratch && can_park_in(scratch, site, contract, fields) ? scratch.data() : nullptr;
}

}  // namespace gridloom::exchange
