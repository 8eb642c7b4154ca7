// The way from Python's lists of capsules to a plan's call, for exchanges and FFTs alike.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "common.hpp"
#include "form.hpp"

namespace gridloom::python {

/// A subclass derives from its plan after this class, so that the plan dies first and lets go of
/// the arrays that are held here.
class Caller {
 public:
  /// All but `forward` and `start_forward` are an FFT's. The odd ones start from its modes.
  enum Way {
    forward,
    backward,
    start_forward,
    start_backward,
    backward_adjoint,
    forward_adjoint,
    convolve
  };

  static bool is_backward(Way way) { return way % 2 == 1; }
  static bool is_started(Way way) { return way == start_forward || way == start_backward; }

  using Spans = std::vector<std::span<std::byte>>;

  /// A call whose arrays have been checked, and which keeps them alive.
  struct Call {
    Way way;
    Spans from;
    Spans to;
    nb::list in;
    nb::list out;
  };

  Caller(Guarded context, const Form& source, const Form& target, bool writes_input)
      : context_(std::move(context)),
        source_(source),
        target_(target),
        writes_input_(writes_input) {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  virtual ~Caller() = default;

  /// An array that does not fit raises `std::invalid_argument`, and the plan never hears of it.
  [[nodiscard]] Call admit(Way way, const nb::list& in, const nb::list& out) const {
    const bool is_one_list = in.is(out);
    Spans from = admit(is_backward(way) ? target_ : source_, in,
                       is_one_list ? "the field" : "the input", writes_input_ || is_one_list);
    Spans to = is_one_list ? from
                           : admit(is_backward(way) || way == convolve ? source_ : target_, out,
                                   "out", true);
    return {way, std::move(from), std::move(to), in, out};
  }

  void run(const Call& call, std::uintptr_t stream) {
    if (is_started(call.way)) held_.append(nb::make_tuple(call.in, call.out));
    context_.use([&](Context&) {
      enter(call.way, {call.from.data(), call.from.size()}, {call.to.data(), call.to.size()},
            stream_at(stream));
    });
  }

  void finish_in(std::uintptr_t stream) {
    context_.use([&](Context&) { leave(stream_at(stream)); });
    held_.clear();
  }

  /// Takes the place of a call of that many fields. It fails the plan, so that the peers hear of
  /// it, and throws.
  void refuse(Way way, std::size_t fields, const Error& refusal, std::uintptr_t stream) {
    context_.use([&](Context&) { fail(way, fields, refusal, stream_at(stream)); });
  }

 protected:
  virtual void enter(Way way, detail::Fields in, detail::Fields out, Stream stream) = 0;
  virtual void leave(Stream stream) = 0;
  virtual void fail(Way way, std::size_t fields, const Error& refusal, Stream stream) = 0;

 private:
  static Spans admit(const Form& form, const nb::list& capsules, const char* name,
                     bool is_written) {
    Spans spans;
    try {
      for (const nb::handle capsule : capsules) spans.push_back(form.admit(capsule, is_written));
    } catch (const std::invalid_argument& why) {
      const std::string which = capsules.size() > 1 ? "[" + std::to_string(spans.size()) + "]" : "";
      throw std::invalid_argument(name + which + " " + why.what());
    }
    return spans;
  }

  Guarded context_;
  /// The capsules of the calls that have been started, and have not been seen to end.
  nb::list held_;
  Form source_;
  Form target_;
  bool writes_input_;
};

}  // namespace gridloom::python
