#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>

#include <gridloom/context.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/workspace.hpp>

namespace gridloom {

struct TransposeOptions {
  /// Needs no workspace, and refuses calls that are in place or do not end in an `Array`.
  bool symmetric_only = false;
  /// Takes the place of the context's workspace.
  std::optional<Workspace> workspace{};
  /// Sizes the workspace so that this many fields, at most 16, always share one round of signals.
  int fields = 1;
};

namespace detail {
GRIDLOOM_API PlanState* plan_transpose(const Context& context, const Layout& from, const Layout& to,
                                       std::int64_t element_bytes, const TransposeOptions& options);
}

/// Moves an array from one layout to any other. It writes owned cells only.
///
/// Any memory of the context's kind will do. The same start address for input and output means in
/// place, which needs the larger of the two sizes and does not keep the input's ghosts.
template <class T>
class Transpose : public Plan {
  static_assert(std::is_trivially_copyable_v<T>, "elements are moved as bytes");
  using In = detail::FieldOf<const T>;
  using StartedIn = detail::FieldOf<const T, true>;
  using Out = detail::FieldOf<T>;
  using InSpans = std::span<const std::span<const T>>;
  using OutSpans = std::span<const std::span<T>>;

 public:
  /// Collective.
  Transpose(const Context& context, const Layout& from, const Layout& to,
            const TransposeOptions& options = {})
      : Plan(detail::plan_transpose(context, from, to, sizeof(T), options)),
        context_(context),
        from_(from),
        to_(to),
        options_(options) {}

  /// Collective. Plans the way back, with the same options. On owned cells it is both the inverse
  /// and the adjoint.
  [[nodiscard]] Transpose reversed() const { return Transpose(context_, to_, from_, options_); }

  /// On the host, returns when `out` is complete. On a GPU, enqueues the exchange in `stream`.
  void run(In in, Out out, Stream stream = {}) { run_fields({&in, 1}, {&out, 1}, stream); }

  /// Several fields at once: `run({u, v}, {u_t, v_t})`. All ranks pass the same number.
  void run(std::initializer_list<In> in, std::initializer_list<Out> out, Stream stream = {}) {
    run_fields({in.begin(), in.size()}, {out.begin(), out.size()}, stream);
  }
  void run(InSpans in, OutSpans out, Stream stream = {}) {
    run_fields({in.data(), in.size()}, {out.data(), out.size()}, stream);
  }

  /// Begins the call. Until `finish`, do not write `in` and do not touch the owned cells of `out`.
  void start(StartedIn in, Out out, Stream stream = {}) {
    start_fields({&in, 1}, {&out, 1}, stream);
  }
  void start(std::initializer_list<StartedIn> in, std::initializer_list<Out> out,
             Stream stream = {}) {
    start_fields({in.begin(), in.size()}, {out.begin(), out.size()}, stream);
  }
  void start(InSpans in, OutSpans out, Stream stream = {}) {
    start_fields({in.data(), in.size()}, {out.data(), out.size()}, stream);
  }

 private:
  Context context_;
  Layout from_;
  Layout to_;
  TransposeOptions options_;
};

}  // namespace gridloom
