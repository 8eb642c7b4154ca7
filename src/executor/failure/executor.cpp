// How an executor times its waits, fails, and tells its peers and its caller.
#include "executor/executor.hpp"

#include <algorithm>
#include <utility>

#include "support/fail.hpp"

namespace gridloom::executor {

using kernels::FailureCode;

bool Executor::step_or_fail() noexcept {
  try {
    if (step()) {
      end_wait();
      return true;
    }
    check_wait();
    return false;
  } catch (const Failure& failure) {
    fail(failure.code);
  } catch (const transport::Mismatch& mismatch) {
    fail({FailureCode::field_count, mismatch.rank});
  } catch (const transport::Unreachable& error) {
    fail({FailureCode::broken, resources_.world.rank(), error.rank}, error);
  } catch (...) {
    fail_here(FailureCode::broken);
  }
  return true;
}

void Executor::end_wait() {
  idle_.renew();
  wait_note_.erase();
}

void Executor::check_wait() {
  hear_from_gpu();
  std::optional<int> awaited;
  if (in_turn_) {  // The direct route comes later, and its peer is named before the network's.
    for (const Work& work : position_.current().work) {
      if (const auto rank = work.route->awaited()) awaited = rank;
    }
  }
  if (!awaited) {
    if (plan_.streams) resources_.wait_graph.spread();  // An earlier kernel may be held up.
    return end_wait();
  }

  const double idle = idle_.idle_seconds();
  const double timeout = *resources_.options.timeout;
  plan_.state.keep_waiting(*awaited, idle);
  if (!is_long_wait(idle, timeout)) return;
  wait_note_.name(resources_.wait_graph.name_for(plan_.state, *awaited));
  resources_.wait_graph.spread();
  if (idle > timeout) throw Failure{{FailureCode::absent, *awaited}};
}

void Executor::fail(FailureCode code, const Error& error) noexcept {
  if (error_) return;
  error_ = attributed(error, plan_.name, resources_.world.rank());
  Route* const network = plan_.network.get();
  try {
    std::optional<device::Selected> selected;
    if (plan_.streams) selected.emplace(resources_.gpu);
    std::optional<Position> rest;
    if (active_) {
      // After a slice that is only half enqueued, no later round would be the one that peers
      // expect.
      if (network == nullptr || network->is_done()) rest = position_;
      if (rest && in_turn_) rest->move_on();
      complete();
    }
    if (plan_.streams) {
      plan_.streams->mark_failed(plan_.state.status(), plan_.state.device_state(), code);
      if (network != nullptr) network->notify_peers(code, plan_.streams->failure_stream());
      if (rest && plan_.streams->capture() == 0) run_empty(*rest);
    }
  } catch (const Error&) {  // The GPU itself has failed, so there is no order left to keep.
    lock_.abandon();
    store_release(plan_.state.status().code, code.word());
  }
  plan_.direct->abandon(code);
  if (network != nullptr) network->abandon(code);
  resources_.wait_graph.spread_failure(plan_.state, code);
  if (plan_.exit_guard) plan_.exit_guard->judge(code);
}

void Executor::fail(FailureCode code) noexcept {
  if (error_) return;
  resources_.wait_graph.listen();
  code = resources_.wait_graph.trace(code);
  fail(code, explain(code, resources_.world.rank(), *resources_.options.timeout));
}

/// With the exception that is being handled.
void Executor::fail_here(FailureCode::Cause cause) noexcept {
  fail({cause, resources_.world.rank()}, current_error());
}

void Executor::hear_from_gpu() noexcept {
  const kernels::Word code = load_acquire(plan_.state.status().code);
  if (code != 0) fail(FailureCode::from(code));
}

/// Goes through the rest of a call, for the peers whose waits cannot be released.
void Executor::run_empty(Position position) const {
  Round nothing{.stream = plan_.streams->failure_stream()};
  for (; !position.is_at_end(); position.move_on()) {
    for (const Work& work : position.current().work) {
      nothing.count = position.round_size();
      nothing.signature = position.signature();
      nothing.slice = work.number;
      work.route->run_empty(nothing);
    }
  }
}

void Executor::answer_peers_and_raise(std::size_t schedule, std::size_t fields, Stream stream) {
  if (plan_.streams && device::capture_id(stream) == 0) {
    const PreparedSchedule& prepared = plan_.schedules[schedule];
    const std::size_t unlike = prepared.requirements.members.size();
    run_empty({&prepared, unlike > 0 ? unlike : std::max<std::size_t>(fields, 1)});
  }
  raise();
}

void Executor::refuse(std::size_t schedule, std::size_t fields, const Error& error, Stream stream) {
  hear_from_gpu();
  if (!error_ && !started_) plan_.state.begin_call();
  fail({FailureCode::refused, resources_.world.rank()}, error);
  answer_peers_and_raise(schedule, fields, stream);
}

std::optional<Error> Executor::take_news() {
  hear_from_gpu();
  return error_ && !std::exchange(is_reported_, true) ? error_ : std::nullopt;
}

void Executor::raise() {
  const Error error = error_.value();
  if (!std::exchange(is_reported_, true)) throw Error(error);
  gridloom::fail(error.kind(), "the plan failed for good earlier: {}", error.what());
}

void Executor::retire(bool unwinding) noexcept {
  claim_->withdraw();
  if (!started_ && !unwinding) return;
  if (!active_) plan_.state.skip_call();
  fail({FailureCode::abandoned, resources_.world.rank()});
  is_reported_ = true;
}

void Executor::release() {
  if (plan_.network) plan_.network->release();
  resources_.notices.forget(plan_.state.plan());
}

}  // namespace gridloom::executor
