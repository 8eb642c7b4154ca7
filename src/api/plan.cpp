#include <gridloom/plan.hpp>

#include <optional>
#include <utility>

#include "api/access.hpp"
#include "api/plan_state.hpp"
#include "device/trace.hpp"
#include "group/caller.hpp"
#include "support/fail.hpp"

namespace gridloom {
namespace {

/// While it lives, the plan's GPU is current and a profiler sees the plan's name.
class Call {
 public:
  explicit Call(const detail::PlanState& state)
      : executor_(*state.executor),
        selected_(state.runtime->select()),
        range_(executor_.plan().name.c_str()) {}

  void start(detail::Fields in, detail::Fields out, Stream stream, bool beside) const {
    const device::Range phase("start");
    executor_.start(in, out, stream, beside);
  }

  void finish(std::optional<Stream> stream) const {
    const device::Range phase("finish");
    executor_.finish(stream);
  }

 private:
  exchange::Executor& executor_;
  std::optional<device::Selected> selected_;
  device::Range range_;
};

void finish_call(detail::PlanState& state, std::optional<Stream> stream) {
  group::refuse_forked_child();
  const Call call(state);
  state.report.part(std::nullopt, [&] { call.finish(stream); });
  state.held.clear();
}

}  // namespace

Plan::Plan(detail::PlanState* adopted) noexcept : state_(adopted) {}
Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept {
  if (this != &other) group::dispose(std::exchange(state_, std::move(other.state_)));
  return *this;
}
Plan::~Plan() { group::dispose(std::move(state_)); }

detail::PlanState& Plan::state() const {
  if (!state_) fail(ErrorKind::invalid_state, "the plan has been moved from");
  return *state_;
}

void Plan::run_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().runtime->require_open();
  const Call call(*state_);
  state_->report.whole(in.size(), stream, [&] {
    call.start(in, out, stream, false);
    call.finish(stream);
  });
}

void Plan::start_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().runtime->require_open();
  const Call call(*state_);
  state_->report.part(in.size(), [&] { call.start(in, out, stream, true); });
  for (const detail::Fields& side : {in, out}) {
    for (std::size_t f = 0; f < side.size(); ++f) {
      state_->held.push_back(detail::hold_array_at(side[f].data));
    }
  }
}

void Plan::finish(Stream stream) { finish_call(state(), stream); }
void Plan::finish() { finish_call(state(), std::nullopt); }

PlanInfo Plan::info() const { return state().executor->plan().info; }
std::string Plan::describe() const { return state().executor->plan().description; }

}  // namespace gridloom
