#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <gridloom/field.hpp>

#include "executor/claim.hpp"
#include "executor/prepared_plan.hpp"
#include "group/progress.hpp"

namespace gridloom::executor {

/// Runs a plan's schedules, whatever their steps, routes and memory. `step` is the whole of a call.
/// The plan's GPU must be current in all that the caller calls.
class Executor final : public group::Activity, public std::enable_shared_from_this<Executor> {
 public:
  /// Collective.
  Executor(Resources& resources, PlanRequest request);

  [[nodiscard]] const PreparedPlan& plan() const { return plan_; }

  // None of these is collective.
  /// Returns the schedule for spans that are stored as `from` and `to` say.
  std::size_t restride(const geometry::Placement& from, const geometry::Placement& to);
  /// The next call buffers in `scratch`, if it can.
  void lend(std::span<std::byte> scratch) { lent_ = scratch; }
  /// A convolution's next call takes one for each field. They must last until its `finish`.
  void multiply_by(std::span<const kernels::Multiplier> each) { multipliers_ = each; }

  /// Other calls may be made before the `finish` of one that runs `beside` them. On a GPU it leaves
  /// `stream` free until then.
  void start(std::size_t schedule, detail::Fields in, detail::Fields out, Stream stream,
             bool beside);
  void finish(std::optional<Stream> stream);

  bool advance() noexcept override;
  [[nodiscard]] bool is_active() const noexcept override { return active_; }

  // These are in failure/executor.cpp.

  /// Takes the place of a call that the caller has found wrong.
  [[noreturn]] void refuse(std::size_t schedule, std::size_t fields, const Error& error,
                           Stream stream);
  /// The plan's error, including one that a kernel found, if the caller has not yet been told.
  std::optional<Error> take_news();
  /// The caller has let go of the plan. Peers hear of it if they may be left waiting.
  void retire(bool unwinding) noexcept;
  /// All ranks have.
  void release();

 private:
  /// How far a call has come. Its fields go through the schedule's turns a round at a time.
  struct Position {
    const PreparedSchedule* schedule = nullptr;
    std::size_t fields = 0;
    std::size_t first_field = 0;
    std::size_t turn = 0;

    [[nodiscard]] const Turn& current() const { return schedule->turns[turn]; }
    [[nodiscard]] int round_size() const;
    [[nodiscard]] int signature() const;
    [[nodiscard]] bool is_last_turn() const { return turn + 1 == schedule->turns.size(); }
    [[nodiscard]] bool is_at_end() const { return first_field == fields; }
    [[nodiscard]] bool stays_on_one_route() const;
    void move_on();
  };

  bool step();
  bool may_begin();
  void begin_turn();
  void end_turn();
  void complete();
  [[nodiscard]] std::byte* workspace_part(schedule::Buffer part, int field) const;
  [[nodiscard]] Field field_for(const schedule::Step& step, const Work& work, int f) const;
  void copy_out() const;
  void require_idle() const;

  // In failure/executor.cpp.
  bool step_or_fail() noexcept;
  void check_wait();
  void end_wait();
  void fail(kernels::FailureCode code, const Error& error) noexcept;
  void fail(kernels::FailureCode code) noexcept;
  void fail_here(kernels::FailureCode::Cause cause) noexcept;
  void hear_from_gpu() noexcept;
  void run_empty(Position position) const;
  [[noreturn]] void answer_peers_and_raise(std::size_t schedule, std::size_t fields, Stream stream);
  [[noreturn]] void raise();

  Resources& resources_;
  PreparedPlan plan_;
  WorkspaceLock lock_;
  std::shared_ptr<Claim> claim_;
  std::span<std::byte> lent_;
  std::span<const kernels::Multiplier> multipliers_;
  std::optional<Error> error_;
  bool is_reported_ = false;

  // The call in flight.
  bool started_ = false;  ///< From `start` to `finish`.
  bool active_ = false;   ///< Until it is complete or, on a GPU, all enqueued.
  bool has_begun_ = false;
  bool in_turn_ = false;
  bool is_stalled_ = false;
  Position position_;
  std::vector<Field> fields_;
  std::array<Round, Turn::most_work> rounds_;
  Stream caller_;
  Stream stream_;
  std::shared_ptr<Queue> enqueuing_;  ///< Null on the host.
  bool needs_lock_ = false;
  std::byte* workspace_ = nullptr;  ///< Or the scratch that was lent.
  std::int64_t workspace_stride_ = 0;
  std::int64_t workspace_offset_ = 0;  ///< In the heap.
  group::IdleTimer idle_;
  WaitNote wait_note_{plan_.state.status()};
};

}  // namespace gridloom::executor
