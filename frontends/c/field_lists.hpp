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
  const std::int64_t* counts = nullptr;  ///< For unlike fields, in place of `count`.
};

/// Throws what `check` does, or the objection. Before that it calls `fail(reason)`, which fails a
/// plan so that the peers hear of it.
template <class Check, class Fail>
void check_call(Check&& check, Fail&& fail) {
  const auto problem = problem_of(check);
  if (!problem) return;
  try {
    fail(to_error(problem).value());
  } catch (const Error&) {  // It names the plan, and the message should name the C function.
  }
  std::rethrow_exception(problem);
}

/// Hands a C call's fields to a plan. It keeps its lists, so that repeated calls allocate nothing.
class FieldLists {
 public:
  /// Fills the lists, or fails as `check_call` does, through `fail(fields, reason)`.
  template <class Check, class Fail>
  void take(int fields, Buffers in, Buffers out, Check&& check, Fail&& fail) {
    const auto check_all = [&] {
      check();
      require_at_least("fields", fields, 1);
      fill(in_, fields, in);
      fill(out_, fields, out);
    };
    check_call(check_all, [&](const Error& reason) { fail(std::max(fields, 1), reason); });
  }

  [[nodiscard]] detail::Fields in() const { return {in_.data(), in_.size()}; }
  [[nodiscard]] detail::Fields out() const { return {out_.data(), out_.size()}; }

 private:
  /// Only their addresses and lengths are read, and the lengths count the plan's elements.
  using Spans = std::vector<std::span<const std::byte>>;

  static void fill(Spans& spans, int fields, Buffers buffers) {
    required(buffers.name, buffers.addresses);
    spans.clear();
    for (int f = 0; f < fields; ++f) {
      const std::int64_t count = buffers.counts != nullptr ? buffers.counts[f] : buffers.count;
      if (count < 0) refuse("the count of {} is {}", buffers.name, count);
      spans.emplace_back(static_cast<const std::byte*>(buffers.addresses[f]), count);
    }
  }

  Spans in_;
  Spans out_;
};

}  // namespace gridloom::c
