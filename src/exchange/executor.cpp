#include "exchange/executor.hpp"

#include <algorithm>
#include <utility>

#include "group/per_thread.hpp"
#include "support/fail.hpp"

namespace gridloom::exchange {

using copy::Verdict;

namespace {

/// A thread's GPU calls are enqueued whole and in order, whatever their contexts. Streams may share
/// a hardware queue, where a waiting kernel would hold up the packing of an earlier call.
struct EnqueuingOrder {
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

[[noreturn]] void refuse_in_flight() {
  fail(ErrorKind::invalid_state, "a call is still in flight; finish it first");
}

}  // namespace

Executor::Executor(Site& site, const Request& request)
    : site_(site),
      plan_(site, request),
      turn_(request.workspace),
      claim_(std::make_shared<Claim>(plan_.streams.get())) {
  fields_.reserve(copy::max_fields);
}

// The protocol. Nothing here waits, so one thread can keep any number of calls moving.
bool Executor::step() {
  bool moved = false;
  while (active_) {
    if (!in_round_) {
      if (enqueuing_ && !enqueuing_->admits(this)) break;
      if (!turn_.has_come() || !claim_->is_clear(round_.stream)) break;
      begin_round();
      plan_.network->begin(round_);
      plan_.direct->begin(round_);  // Posts every ready signal before anything waits for one.
      moved = true;
    }
    moved |= plan_.network->advance();
    moved |= plan_.direct->advance();
    if (!plan_.network->is_done() || !plan_.direct->is_done()) break;

    // Everything has arrived, and nothing still reads the input, which may be the output.
    unload();
    in_round_ = false;
    if (next_field_ == fields_.size()) complete();
  }
  return moved;
}

void Executor::restride(const geometry::Placement& from, const geometry::Placement& to) {
  const std::size_t index = on_behalf_of(plan_.name.c_str(), site_.world.rank(), [&] {
    if (started_) refuse_in_flight();
    return plan_.find_striding(from, to);
  });
  if (index == plan_.stridings.size()) {
    if (error_) return;  // The next call raises it, and still answers the peers.
    try {
      // Allocating on a GPU may wait for enqueued calls. Those need only that peers make them too,
      // once none of them needs this thread any more. No kernel is new, and nothing is freed.
      if (plan_.streams) group::complete_all();
      plan_.add_striding(site_, from, to);
    } catch (...) {
      plan_.health.begin_call();
      fail({Verdict::broken, site_.world.rank()}, current_error());
      raise_if_failed();
    }
  }
  round_.striding = index;
}

void Executor::start(detail::Fields in, detail::Fields out, Stream stream, bool beside,
                     Sequence sequence) {
  sequence_ = sequence;
  hear_from_gpu();
  if (error_) refuse_call(in.size(), stream);
  try {
    if (started_) refuse_in_flight();
    plan_.health.begin_call();
    parking_ = admit(site_, striding().contract, in, out, fields_, std::exchange(lent_, {}));
    claim_->find_earlier(striding().contract, fields_);
    round_.stream = caller_ = stream;
    if (plan_.streams) {
      const std::uint64_t capture = device::capture_id(stream);
      if (capture != 0 && plan_.needs_host) {
        gridloom::fail(ErrorKind::unsupported,
                       "the stream is capturing a graph, but this transport needs the host");
      }
      round_.stream = plan_.streams->open(stream, capture, beside);
      enqueuing_ = group::per_thread<EnqueuingOrder>().queue;
      enqueuing_->join(this);
    }
    if (beside) claim_->lodge(striding().contract, fields_, round_.stream);
  } catch (...) {
    fail({Verdict::refused, site_.world.rank()}, current_error());
    refuse_call(in.size(), stream);
  }

  parks_ = std::ranges::any_of(fields_, &Field::parks_direct);
  needs_workspace_ = parks_ && parking_ == nullptr;
  if (needs_workspace_) turn_.ask();
  next_field_ = 0;
  started_ = active_ = true;
  patience_.renew();
  while (active_ && proceed()) {
  }
  if (active_) group::enlist(shared_from_this());
}

void Executor::finish(std::optional<Stream> stream) {
  if (!started_) {
    raise_if_failed();
    throw attributed({ErrorKind::invalid_state, "finish was called without start"}, plan_.name,
                     site_.world.rank());
  }
  started_ = false;
  claim_->withdraw();
  if (active_) {
    group::enlist(shared_from_this());
    try {
      group::wait_until([this] { return !active_; });
    } catch (...) {  // The program has interrupted the wait.
      fail({Verdict::broken, site_.world.rank()}, current_error());
    }
  }
  group::delist(*this);
  // Even after a failure, later work must not meet the kernels that are already enqueued.
  const Stream consumer = stream.value_or(caller_);
  if (plan_.streams && consumer != round_.stream) plan_.streams->join(consumer);
  if (error_) raise_if_failed();
}

void Executor::size_round(Round& round, std::size_t fields_left) const {
  const auto most = static_cast<std::size_t>(plan_.info.fields_per_round);
  round.count = static_cast<int>(std::min(fields_left, most));
  round.signature = transport::signature_of(round.count, fields_left > most || sequence_.continues,
                                            sequence_.is_backward);
}

void Executor::begin_round() {
  if (needs_workspace_ && next_field_ == 0) {
    parking_ = turn_.begin(round_.stream, plan_.streams ? plan_.streams->capture() : 0);
  }
  const Wiring& wiring = plan_.wiring;
  size_round(round_, fields_.size() - next_field_);
  for (int f = 0; f < round_.count; ++f) {
    Field& field = round_.fields[f] = fields_[next_field_++];
    if (field.parks_direct) {
      field.parking =
          parking_ + f * (needs_workspace_ ? wiring.parked_bytes : wiring.scratch_bytes);
      field.offset = site_.heap.offset_of(field.parking, wiring.scratch_bytes).value_or(0);
    }
  }
  in_round_ = true;
}

void Executor::unload() {
  if (!parks_) return;
  for (const bool in_place : {false, true}) {
    std::array<copy::Buffers, copy::max_fields> buffers;
    std::size_t count = 0;
    for (const Field& field : std::span(round_.fields).first(round_.count)) {
      if (field.parks_direct && field.in_place == in_place)
        buffers[count++] = {field.parking, field.out};
    }
    striding().unloading->run(in_place ? Blueprint::all_blocks : Blueprint::direct_blocks,
                              std::span(buffers).first(count), round_.stream);
  }
}

void Executor::complete() {
  active_ = in_round_ = false;
  if (enqueuing_) enqueuing_->leave(this);
  turn_.end();
  claim_->complete(error_);
  plan_.health.end_call();
  if (plan_.streams) plan_.streams->close();
}

// Any wait of this thread comes here, whichever GPU is current.
bool Executor::advance() noexcept {
  if (!active_) return false;
  try {
    std::optional<device::Selected> selected;
    if (plan_.streams) selected.emplace(site_.gpu);
    return proceed();
  } catch (...) {
    fail({Verdict::broken, site_.world.rank()}, current_error());
    return true;
  }
}

bool Executor::proceed() noexcept {
  try {
    if (step()) {
      renew_patience();
      return true;
    }
    check_patience();
    return false;
  } catch (const Failure& failure) {
    fail(failure.verdict);
  } catch (const transport::Mismatch& mismatch) {
    fail({Verdict::field_count, mismatch.rank});
  } catch (const transport::Unreachable& error) {
    fail({Verdict::broken, site_.world.rank(), error.rank}, error);
  } catch (...) {
    fail({Verdict::broken, site_.world.rank()}, current_error());
  }
  return true;
}

void Executor::renew_patience() {
  patience_.renew();
  holdup_.erase();
}

void Executor::check_patience() {
  hear_from_gpu();
  std::optional<int> awaited = in_round_ ? plan_.direct->awaited() : std::nullopt;
  if (in_round_ && !awaited) awaited = plan_.network->awaited();
  if (!awaited) {
    if (plan_.streams) site_.holdups.spread();  // An earlier call's kernel may be held up.
    return renew_patience();
  }

  const double idle = patience_.idle_seconds();
  plan_.health.keep_waiting(*awaited, idle);
  if (!is_long_wait(idle, *site_.options.timeout)) return;
  holdup_.name(site_.holdups.name_for(plan_.health, *awaited));
  site_.holdups.spread();
  if (idle > *site_.options.timeout) throw Failure{{Verdict::absent, *awaited}};
}

void Executor::fail(Verdict verdict, const Error& error) noexcept {
  if (error_) return;
  error_ = attributed(error, plan_.name, site_.world.rank());
  verdict_ = verdict;
  try {
    std::optional<device::Selected> selected;
    if (plan_.streams) selected.emplace(site_.gpu);
    if (active_) complete();
    if (plan_.streams) {
      plan_.streams->condemn(plan_.health.status(), plan_.health.tally(), verdict);
      plan_.network->take_leave(verdict, plan_.streams->last_words());
    }
  } catch (const Error&) {  // The GPU itself has failed, so there is no order left to keep.
    store_release(plan_.health.status().verdict, verdict.word());
  }
  plan_.direct->abandon(verdict);
  plan_.network->abandon(verdict);
  site_.holdups.spread_failure(plan_.health, verdict);
  if (plan_.exit_guard) plan_.exit_guard->judge(verdict);
}

void Executor::fail(Verdict verdict) noexcept {
  if (error_) return;
  site_.holdups.listen();
  verdict = site_.holdups.trace(verdict);
  fail(verdict, explain(verdict, site_.world.rank(), *site_.options.timeout));
}

void Executor::fail_pending_call(Verdict verdict) noexcept {
  if (!active_) plan_.health.skip_call();
  fail(verdict);
}

void Executor::hear_from_gpu() noexcept {
  const copy::Word verdict = load_acquire(plan_.health.status().verdict);
  if (verdict == 0 || error_) return;
  fail(Verdict::from(verdict));
  if (!kin_) return;
  for (const std::weak_ptr<Executor>& entry : *kin_) {
    if (const auto other = entry.lock()) other->fail_pending_call(verdict_);
  }
}

std::optional<Error> Executor::take_news() {
  hear_from_gpu();
  return error_ && plan_.health.mark_reported() ? error_ : std::nullopt;
}

void Executor::raise_if_failed() {
  if (const auto news = take_news()) throw Error(*news);
  if (error_) {
    throw Error(error_->kind(),
                fmt::format("the plan failed for good earlier: {}", error_->what()));
  }
}

void Executor::refuse_call(std::size_t fields, Stream stream) {
  if (plan_.streams && device::capture_id(stream) == 0) {
    Round nothing{.stream = plan_.streams->last_words()};
    for (fields = std::max<std::size_t>(fields, 1); fields > 0; fields -= nothing.count) {
      size_round(nothing, fields);
      plan_.network->attend(nothing);
    }
  }
  raise_if_failed();
}

void Executor::give_up(Verdict verdict) noexcept {
  fail_pending_call(verdict);
  plan_.health.mark_reported();
}

void Executor::retire(bool unwinding) noexcept {
  kin_.reset();
  claim_->withdraw();
  if (started_ || unwinding) give_up({Verdict::abandoned, site_.world.rank()});
}

void Executor::release() {
  plan_.network->release();
  site_.notices.forget(plan_.health.plan());
}

}  // namespace gridloom::exchange
