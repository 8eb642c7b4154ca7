#include <gridloom/plan.hpp>

#include <algorithm>
#include <utility>

#include "api/access.hpp"
#include "api/plan_state.hpp"
#include "device/trace.hpp"
#include "group/caller.hpp"
#include "support/fail.hpp"

namespace gridloom {
namespace detail {
namespace {

class Call {
 public:
  explicit Call(const PlanState& state)
      : executor_(*state.executor),
        selected_(state.runtime->select()),
        range_(executor_.plan().name.c_str()) {}

  void start(std::size_t schedule, Fields in, Fields out, Stream stream, bool beside) const {
    const bool is_fft = executor_.plan().fft.has_value();
    const device::Range phase(!is_fft ? "start" : schedule == 0 ? "forward" : "backward");
    executor_.start(schedule, in, out, stream, beside);
  }

  void finish(std::optional<Stream> stream) const {
    const device::Range phase("finish");
    executor_.finish(stream);
  }

 private:
  executor::Executor& executor_;
  std::optional<device::Selected> selected_;
  device::Range range_;
};

}  // namespace

PlanState::PlanState(std::shared_ptr<Runtime> owner, executor::PlanRequest request)
    : runtime(std::move(owner)),
      executor(runtime->make_plan(std::move(request))),
      report(runtime->resources(), executor->plan().name, info().sent_bytes) {
  held.reserve(std::size_t{2} * kernels::max_fields);
}

void PlanState::run(std::size_t schedule, Fields in, Fields out, Stream stream) {
  runtime->require_open();
  const Call call(*this);
  report.whole(in.size(), stream, [&] {
    call.start(schedule, in, out, stream, false);
    call.finish(stream);
  });
}

void PlanState::start(std::size_t schedule, Fields in, Fields out, Stream stream) {
  runtime->require_open();
  const Call call(*this);
  report.part(in.size(), [&] { call.start(schedule, in, out, stream, true); });
  for (const Fields& side : {in, out}) {
    for (std::size_t f = 0; f < side.size(); ++f) held.push_back(hold_array_at(side[f].data));
  }
}

void PlanState::finish(std::optional<Stream> stream) {
  group::refuse_forked_child();
  const Call call(*this);
  report.part(std::nullopt, [&] { call.finish(stream); });
  held.clear();
}

void PlanState::refuse(std::size_t schedule, std::size_t fields, const Error& error,
                       Stream stream) const {
  runtime->require_open();
  const Call call(*this);
  executor->refuse(schedule, fields, error, stream);
}

PlanInfo PlanState::info() const {
  const executor::PreparedPlan& plan = executor->plan();
  const schedule::Schedule& first = plan.sizes.schedules.front();
  PlanInfo info{.fields_per_round = plan.sizes.fields_per_round,
                .sent_bytes = first.sent_bytes(),
                .workspace_bytes = plan.sizes.workspace_bytes,
                .staging_bytes = plan.staging_bytes};
  for (const schedule::Step& step : first.steps) {
    int direct = 0;
    int network = 0;
    for (const geometry::PeerOverlap& shared : step.overlaps) {
      if (shared.peer == runtime->world().rank()) continue;
      ++(runtime->resources().machine.maps(shared.peer) ? direct : network);
    }
    info.direct_peers = std::max(info.direct_peers, direct);
    info.network_peers = std::max(info.network_peers, network);
  }
  for (const auto* round = plan.schedules.front().next; round != nullptr; round = round->next) {
    info.sent_bytes += round->planned.sent_bytes();
  }
  return info;
}

std::string PlanState::describe() const {
  const executor::PreparedPlan& plan = executor->plan();
  std::string text = fmt::format("{} on rank {}\n", plan.name, runtime->world().rank());
  const schedule::Schedule& first = plan.sizes.schedules.front();
  if (first.members.empty()) return text + schedule::describe(first);
  int field = 0;
  for (const schedule::Schedule& round : plan.sizes.schedules) {
    for (const schedule::Schedule& member : round.members) {
      text += fmt::format("field {}\n{}", field++, schedule::describe(member));
    }
  }
  return text;
}

}  // namespace detail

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
  state().run(state_->striding, in, out, stream);
}

void Plan::start_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().start(state_->striding, in, out, stream);
}

void Plan::finish(Stream stream) { state().finish(stream); }
void Plan::finish() { state().finish(std::nullopt); }

PlanInfo Plan::info() const { return state().info(); }
std::string Plan::describe() const { return state().describe(); }

}  // namespace gridloom
