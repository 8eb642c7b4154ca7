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
  /// Calls `run(in, out)`. If `check` or the arguments fail, it first gives the plan a call that
  /// the plan must refuse, because that is what tells the peers.
  template <class Check, class Run>
  void pass(int fields, Buffers in, Buffers out, Check&& check, Run&& run) {
    const auto problem = problem_of([&] {
      check();
      require_at_least("fields", fields, 1);
      fill(in_, fields, in);
      fill(out_, fields, out);
    });
    if (problem) {
      in_.assign(std::max(fields, 1), {});
      out_.assign(in_.size() + 1, {});
    }
    try {
      run(detail::Fields(in_.data(), in_.size()), detail::Fields(out_.data(), out_.size()));
    } catch (const Error&) {
      if (!problem) throw;
    }
    if (problem) std::rethrow_exception(problem);
  }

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
