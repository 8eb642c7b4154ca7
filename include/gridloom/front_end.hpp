// What an interface for another language or library needs beyond the public calls. It is not for
// programs, and may change in any release.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gridloom/context.hpp>
#include <gridloom/error.hpp>
#include <gridloom/export.hpp>
#include <gridloom/fft.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/transpose.hpp>

namespace gridloom::detail {

/// The ordinal of the context's GPU, or -1 for a host context.
GRIDLOOM_API int gpu_of(const Context& context);

/// Later work in `later` waits for the work that is now in `earlier`, on the context's GPU.
GRIDLOOM_API void order_streams(const Context& context, Stream earlier, Stream later);

/// For a front end that copies a field before it passes it on. Waits until the calls that this
/// thread has started are complete; on a GPU, later work in `stream` waits for them. They still
/// need their `finish`.
GRIDLOOM_API void await_started(const Context& context, Stream stream);

/// Collective. Lets a front end's own checks fail on all ranks or on none: it throws everywhere if
/// any rank has a `refusal`, or if the ranks differ in the name of their element type.
GRIDLOOM_API void agree(const Context& context, const std::string& subject,
                        const std::optional<Error>& refusal, const std::string& dtype);

/// Takes the place of `Context(comm)` or `tune(comm, ...)` on a rank whose arguments the front end
/// has refused, so that the call fails on the other ranks too.
GRIDLOOM_API void refuse_on(MPI_Comm comm, const std::string& subject, const Error& refusal);

/// Further options of a transpose or a halo exchange.
struct PlanTerms {
  /// No more fields share a round than `options.fields`, so the workspace has room for no more.
  bool tight = false;
  /// Takes the place of the context's sync mode.
  std::optional<Sync> sync{};
  /// For programs that check no errors: a timeout or a peer's failure prints its message and ends
  /// the process, on a GPU even if no other call is ever made.
  bool exit_on_failure = false;
};

/// A `Transpose`, `Halo`, `MixedHalo` or `HaloSum` whose elements are known only at run time. The
/// sizes of its spans count elements, and a halo exchange takes its fields as both `in` and `out`.
class GRIDLOOM_API UntypedPlan : public Plan {
 public:
  // All are collective.
  UntypedPlan(const Context& context, const Layout& from, const Layout& to,
              std::int64_t element_bytes, const TransposeOptions& options,
              const PlanTerms& terms = {});
  UntypedPlan(const Context& context, const Layout& layout, Element element,
              const HaloOptions& options, const PlanTerms& terms = {});
  UntypedPlan(const Context& context, const std::vector<Layout>& layouts,
              const std::vector<Element>& elements, const HaloOptions& options)
      : Plan(plan_halo(context, layouts, elements, options)) {}
  static UntypedPlan halo_sum(const Context& context, const Layout& layout, Element element,
                              const HaloOptions& options) {
    return UntypedPlan(plan_halo_sum(context, layout, element, options));
  }

  using Plan::run_fields;
  using Plan::start_fields;

 private:
  explicit UntypedPlan(PlanState* adopted) noexcept : Plan(adopted) {}
};

/// The same for an `Fft`.
class UntypedFft : public FftPlan {
 public:
  /// Collective.
  UntypedFft(const Context& context, const Layout& field, FftTypes types, const FftOptions& options)
      : FftPlan(plan_fft(context, field, types, options)) {}

  using FftPlan::backward_adjoint_fields;
  using FftPlan::backward_fields;
  using FftPlan::convolve_fields;
  using FftPlan::forward_adjoint_fields;
  using FftPlan::forward_fields;
  using FftPlan::start_backward_fields;
  using FftPlan::start_forward_fields;
};

enum class FftCall { forward, backward, forward_adjoint, backward_adjoint };

/// Takes the place of a call with that many fields, whose arguments the front end has refused. It
/// fails the plan for good, on the peers too, and throws `error`, or the plan's earlier one.
[[noreturn]] GRIDLOOM_API void refuse_call(Plan& plan, std::size_t fields, const Error& error,
                                           Stream stream);
[[noreturn]] GRIDLOOM_API void refuse_call(FftPlan& plan, FftCall call, std::size_t fields,
                                           const Error& error, Stream stream);
[[noreturn]] GRIDLOOM_API void refuse_convolve(FftPlan& plan, std::size_t multipliers,
                                               std::optional<int> tridiagonal_axis,
                                               const Error& error, Stream stream);

/// Not collective. From now on this rank's spans are stored as `from` and `to` say. Those may
/// differ from the planned layouts in padding, and for a transpose in halo. For a halo exchange
/// they are the same.
///
/// Peers know only the planned strides, so an output with others is filled like the caller's own
/// memory, in two passes. The first use of a pair of layouts prepares their copies and keeps them.
/// On a GPU that allocates, so it may wait for earlier calls, and must not be inside a capture.
GRIDLOOM_API void restride(Plan& plan, const Layout& from, const Layout& to);

/// Not collective. The next call uses `scratch` in place of the workspace, even if the plan is
/// `symmetric_only`. It touches the memory only while it runs, in stream order. Scratch serves if
/// it is long enough and, where peers write to this rank, lies in an `Array`. Otherwise the
/// workspace does.
GRIDLOOM_API void lend(Plan& plan, std::span<std::byte> scratch);

/// What `lend` needs for each field of a round.
GRIDLOOM_API std::int64_t scratch_bytes(const Plan& plan);

}  // namespace gridloom::detail
