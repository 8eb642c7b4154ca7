#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <gridloom/plan.hpp>

#include "arguments.hpp"

namespace gridloom::c {

/// One side of a call: an address for each field, and the elements that each of them holds.
struct Buffers {
  const char* name;
  const void* const* addresses;
  std::int64_t count;
};

/// Hands a C call's fields to a plan. It keeps its lists, so that repeated calls allocate nothing.
class FieldLists {
 public:
  /// Fills the lists, or throws what `check` or the arguments do. Before that it calls
  /// `fail(fields, reason)`, which fails the plan so that the peers hear of it.
  template <class Check, class Fail>
  void take(int fields, Buffers in, Buffers out, Check&& check, Fail&& fail) {
    const auto problem = problem_of([&] {
      check();
      require_at_least("fields", fields, 1);
      fill(in_, fields, in);
      fill(out_, fields, out);
    });
    if (!problem) return;
    try {
      fail(std::max(fields, 1), to_error(problem).value());
    } catch (const Error&) {  // It names the plan, and the message should name the C function.
    }
    std::rethrow_exception(problem);
  }

  [[nodiscard]] detail::Fields in() const { return {in_.data(), in_.size()}; }
  [[nodiscard]] detail::Fields out() const { return {out_.data(), out_.size()}; }

 private:
  /// Only their addresses and lengths are read, and the lengths count the plan's elements.
  using Spans = std::vector<std::span<const std::byte>>;

  static void fill(Spans& spans, int fields, Buffers buffers) {
    required(buffers.name, buffers.addresses);
    if (buffers.count < 0) refuse("the count of {} is {}", buffers.name, buffers.count);
    spans.clear();
    for (const void* address : std::span(buffers.addresses, fields)) {
      spans.emplace_back(static_cast<const std::byte*>(address), buffers.count);
    }
  }

  Spans in_;
  Spans out_;
};

}  // namespace gridloom::c
