#include <gridloom/front_end.hpp>

#include <limits>

#include "api/access.hpp"
#include "api/plan_state.hpp"
#include "api/runtime.hpp"
#include "device/runtime.hpp"
#include "executor/claim.hpp"
#include "group/caller.hpp"

namespace gridloom::detail {

int gpu_of(const Context& context) { return Access::runtime(context)->resources().gpu; }

void order_streams(const Context& context, Stream earlier, Stream later) {
  const auto selected = Access::runtime(context)->select();
  const device::Event event = device::make_event();
  device::record(event, earlier);
  device::wait(later, event);
}

void await_started(const Context& context, Stream stream) {
  group::refuse_forked_child();
  Runtime& runtime = *Access::runtime(context);
  const auto selected = runtime.select();
  const executor::Use all_memory(nullptr, std::numeric_limits<std::int64_t>::max(), true);
  executor::Claim::await(runtime.resources(), all_memory, stream);
}

void agree(const Context& context, const std::string& subject, const std::optional<Error>& refusal,
           const std::string& dtype) {
  const Runtime& runtime = *Access::runtime(context);
  runtime.require_open();
  group::agree(runtime.world(), subject, [&](group::Shared& shared) {
    if (refusal) throw Error(*refusal);
    shared.add("dtype", dtype);
  });
}

void refuse_on(MPI_Comm comm, const std::string& subject, const Error& refusal) {
  constexpr double timeout = 600;  // The default, since the options may be what was refused.
  group::all_or_none(*group::Group::duplicate(comm, timeout), subject,
                     [&] { throw Error(refusal); });
}

void refuse_call(Plan& plan, std::size_t fields, const Error& error, Stream stream) {
  Access::state(plan).refuse(0, fields, error, stream);
}

void restride(Plan& plan, const Layout& from, const Layout& to) {
  PlanState& state = Access::state(plan);
  state.runtime->require_open();
  const auto selected = state.runtime->select();
  state.striding = state.executor->restride(Access::placement(from), Access::placement(to));
}

void lend(Plan& plan, std::span<std::byte> scratch) { Access::state(plan).executor->lend(scratch); }

std::int64_t scratch_bytes(const Plan& plan) {
  return Access::state(plan).executor->plan().schedules.front().requirements.scratch_bytes;
}

}  // namespace gridloom::detail
