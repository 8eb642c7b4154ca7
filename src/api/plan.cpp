#include <gridloom/plan.hpp>

#include "api/plan_state.hpp"
#include "support/fail.hpp"

namespace gridloom {

Plan::Plan(detail::PlanState* adopted) noexcept : state_(adopted) {}
Plan::Plan(Plan&& other) noexcept = default;
Plan& Plan::operator=(Plan&& other) noexcept = default;
Plan::~Plan() = default;

detail::PlanState& Plan::state() const {
  if (!state_) fail(ErrorKind::invalid_state, "the plan has been moved from");
  return *state_;
}

void Plan::run_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().runtime->require_open();
  const auto selected = state_->runtime->select();
  state_->executor->start(in, out, stream, false);
  state_->executor->finish(stream);
}

void Plan::start_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().runtime->require_open();
  const auto selected = state_->runtime->select();
  state_->executor->start(in, out, stream, true);
}

void Plan::finish(Stream stream) {
  const auto selected = state().runtime->select();
  state_->executor->finish(stream);
}

void Plan::finish() {
  const auto selected = state().runtime->select();
  state_->executor->finish(std::nullopt);
}

PlanInfo Plan::info() const { return state().executor->plan().info; }
std::string Plan::describe() const { return state().executor->plan().description; }

}  // namespace gridloom
