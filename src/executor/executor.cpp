#include "executor/executor.hpp"

#include <algorithm>
#include <utility>

#include "device/trace.hpp"
#include "group/per_thread.hpp"
#include "support/fail.hpp"

namespace gridloom::executor {
namespace {

/// A thread's GPU calls are enqueued whole and in order, whatever their contexts. Streams may share
/// a hardware queue, where a waiting kernel would hold up the packing of an earlier call.
struct EnqueuingOrder {
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

}  // namespace

Executor::Executor(Resources& resources, PlanRequest request)
    : resources_(resources),
      plan_(resources, std::move(request)),
      lock_(plan_.workspace),
      claim_(std::make_shared<Claim>(plan_.streams.get())) {
  fields_.reserve(kernels::max_fields);
}

// The protocol. Nothing here waits, so one thread can keep any number of calls moving.
bool Executor::step() {
  bool moved = false;
  while (active_) {
    std::optional<device::Range> range;  // For a profiler, which is spared the polls of a wait.
    if (plan_.fft && (moved || !is_stalled_)) range.emplace(position_.current().step->name());
    if (!in_turn_) {
      if (!has_begun_ && !may_begin()) break;
      begin_turn();  // Posts every ready signal before anything waits for one.
      moved = true;
    }
    bool is_done = true;
    for (const Work& work : position_.current().work) {
      moved |= work.route->advance();
      is_done &= work.route->is_done();
    }
    if (!is_done) break;
    end_turn();  // Everything has arrived, and nothing still reads the turn's source.
  }
  is_stalled_ = !moved;
  return moved;
}

bool Executor::may_begin() {
  if (enqueuing_ && !enqueuing_->admits(this)) return false;
  if (!lock_.is_granted() || !claim_->is_clear(stream_)) return false;
  if (needs_lock_) workspace_ = lock_.lock(stream_, plan_.streams ? plan_.streams->capture() : 0);
  if (workspace_ != nullptr) {
    workspace_offset_ = resources_.heap.offset_of(workspace_, workspace_stride_).value_or(0);
  }
  return has_begun_ = true;
}

void Executor::begin_turn() {
  const Turn& turn = position_.current();
  if (!multipliers_.empty() && position_.turn == position_.schedule->shared_turns) {
    plan_.use(multipliers_[position_.first_field], stream_);
  }
  // On a GPU, a slice is transformed beside the exchange of the one before.
  const Stream last_stream = plan_.streams && turn.overlaps() ? plan_.streams->fork() : stream_;
  in_turn_ = true;
  for (std::size_t w = 0; w < turn.work.size(); ++w) {
    const Work& work = turn.work[w];
    const bool is_last = w + 1 == turn.work.size();
    Round& round = rounds_[w];
    round.count = position_.round_size();
    round.signature = position_.signature();
    round.stream = is_last ? last_stream : stream_;
    round.slice = work.number;
    round.is_followed = position_.stays_on_one_route();
    for (int f = 0; f < round.count; ++f) round.fields[f] = field_for(*turn.step, work, f);
    if (is_last && turn.stored_slice) plan_.network->await_slots(*turn.stored_slice, last_stream);
    work.route->begin(round);
  }
}

void Executor::end_turn() {
  if (plan_.streams) plan_.streams->join_fork();
  if (position_.is_last_turn()) copy_out();
  const std::vector<Work>& work = position_.current().work;
  for (std::size_t w = 0; w < work.size(); ++w) work[w].route->end(rounds_[w]);
  in_turn_ = false;
  position_.move_on();
  if (position_.is_at_end()) complete();
}

void Executor::complete() {
  active_ = in_turn_ = false;
  if (enqueuing_) enqueuing_->leave(this);
  claim_->complete(error_);
  plan_.state.end_call();
  // The workspace's next holder must also follow a transform in the second stream.
  if (plan_.streams) plan_.streams->join_fork();
  lock_.unlock();
  if (plan_.streams) plan_.streams->close();
}

std::byte* Executor::workspace_part(schedule::Buffer part, int field) const {
  return workspace_ + field * workspace_stride_ + position_.schedule->planned.start_of(part);
}

Field Executor::field_for(const schedule::Step& step, const Work& work, int f) const {
  const Field& given = fields_[position_.first_field + f];
  Field field = step.target == schedule::output ? given : Field{};
  field.slice_buffer = plan_.slice_buffer(step, *work.slice, f);

  if (work.reads_slice_buffer || step.source == schedule::slice_0) {
    field.in = field.slice_buffer;
  } else {
    field.in = step.source == schedule::input ? given.in : workspace_part(step.source, f);
  }

  if (step.target == schedule::slice_0) {
    field.out = field.slice_buffer;
  } else if (step.target != schedule::output) {
    field.out = workspace_part(step.target, f);
    field.offset = workspace_offset_ + (field.out - workspace_);
  } else if (field.buffers_direct) {
    field.buffer = workspace_part(position_.schedule->planned.output_buffer, f);
    field.offset = workspace_offset_ + (field.buffer - workspace_);
  }
  return field;
}

void Executor::copy_out() const {
  const PreparedSchedule& schedule = *position_.schedule;
  for (const bool in_place : {false, true}) {
    std::array<kernels::Buffers, kernels::max_fields> buffers;
    std::size_t count = 0;
    for (int f = 0; f < position_.round_size(); ++f) {
      const Field& field = fields_[position_.first_field + f];
      if (!field.buffers_direct || field.in_place != in_place) continue;
      buffers[count++] = {workspace_part(schedule.planned.output_buffer, f), field.out};
    }
    if (count == 0) continue;
    schedule.copy_out->run(
        in_place ? PreparedSchedule::all_blocks : PreparedSchedule::direct_blocks,
        std::span(buffers).first(count), stream_);
  }
}

int Executor::Position::round_size() const {
  return static_cast<int>(
      std::min<std::size_t>(fields - first_field, schedule->requirements.fields_per_round));
}

int Executor::Position::signature() const {
  return transport::signature_of(round_size(), first_field + round_size() < fields,
                                 schedule->planned.direction == schedule::backward);
}

bool Executor::Position::stays_on_one_route() const {
  // Signals that were kept back would wait behind the next turn's credit.
  if (is_last_turn() || schedule->turns[turn + 1].stored_slice) return false;
  const std::vector<Work>& now = current().work;
  const std::vector<Work>& next = schedule->turns[turn + 1].work;
  return now.size() == 1 && next.size() == 1 && now[0].route == next[0].route;
}

void Executor::Position::move_on() {
  if (++turn < schedule->turns.size()) return;
  turn = schedule->shared_turns;
  first_field += round_size();
  if (schedule->next != nullptr) schedule = schedule->next;
}

void Executor::require_idle() const {
  if (!started_) return;
  gridloom::fail(ErrorKind::invalid_state, "a call is still in flight; finish it first");
}

void Executor::start(std::size_t schedule, detail::Fields in, detail::Fields out, Stream stream,
                     bool beside) {
  hear_from_gpu();
  if (error_) answer_peers_and_raise(schedule, in.size(), stream);
  const PreparedSchedule& prepared = plan_.schedules[schedule];
  const Requirements& requirements = prepared.requirements;
  try {
    require_idle();
    plan_.state.begin_call();
    workspace_ =
        check_arguments(resources_, requirements, in, out, fields_, std::exchange(lent_, {}));
    claim_->find_earlier(requirements, fields_);
    stream_ = caller_ = stream;
    if (plan_.streams) {
      const std::uint64_t capture = device::capture_id(stream);
      if (capture != 0 && plan_.needs_host()) {
        gridloom::fail(ErrorKind::unsupported,
                       "the stream is capturing a graph, but this transport needs the host");
      }
      stream_ = plan_.streams->open(stream, capture, beside);
      enqueuing_ = group::per_thread<EnqueuingOrder>().queue;
      enqueuing_->join(this);
    }
    if (beside) claim_->publish(requirements, fields_, stream_);
  } catch (...) {
    fail_here(kernels::FailureCode::refused);
    answer_peers_and_raise(schedule, in.size(), stream);
  }

  const bool has_scratch = workspace_ != nullptr;
  needs_lock_ = !has_scratch &&
                (prepared.uses_workspace || std::ranges::any_of(fields_, &Field::buffers_direct));
  if (needs_lock_) lock_.ask();
  workspace_stride_ = has_scratch ? requirements.scratch_bytes : prepared.planned.workspace_bytes();
  position_ = {&prepared, fields_.size()};
  started_ = active_ = true;
  has_begun_ = is_stalled_ = false;
  idle_.renew();
  while (step_or_fail() && active_) group::advance_all();
  if (active_) group::enlist(shared_from_this());
}

void Executor::finish(std::optional<Stream> stream) {
  if (!started_) {
    hear_from_gpu();
    if (error_) raise();
    throw attributed({ErrorKind::invalid_state, "finish was called without start"}, plan_.name,
                     resources_.world.rank());
  }
  started_ = false;
  claim_->withdraw();
  if (active_) {
    group::enlist(shared_from_this());
    try {
      group::wait_until([this] { return !active_; });
    } catch (...) {  // The program has interrupted the wait.
      fail_here(kernels::FailureCode::broken);
    }
  }
  group::delist(*this);
  // Even after a failure, later work must not meet the kernels that are already enqueued.
  const Stream consumer = stream.value_or(caller_);
  if (plan_.streams && consumer != stream_) plan_.streams->join(consumer);
  if (error_) raise();
}

// Any wait of this thread comes here, whichever GPU is current.
bool Executor::advance() noexcept {
  if (!active_) return false;
  try {
    std::optional<device::Selected> selected;
    if (plan_.streams) selected.emplace(resources_.gpu);
    return step_or_fail();
  } catch (...) {
    fail_here(kernels::FailureCode::broken);
    return true;
  }
}

std::size_t Executor::restride(const geometry::Placement& from, const geometry::Placement& to) {
  const auto known = on_behalf_of(plan_.name.c_str(), resources_.world.rank(), [&] {
    require_idle();
    return plan_.find_schedule(from, to);
  });
  if (known) return *known;
  if (error_) return 0;  // The next call raises it, and still answers the peers.
  try {
    // Allocating on a GPU may wait for enqueued calls. Those need only that peers make them too,
    // once none of them needs this thread any more. No kernel is new, and nothing is freed.
    if (plan_.streams) group::complete_all();
    return plan_.add_schedule(from, to);
  } catch (...) {
    plan_.state.begin_call();
    fail_here(kernels::FailureCode::broken);
    raise();
  }
}

}  // namespace gridloom::executor
