#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <gridloom/plan.hpp>

#include "exchange/blueprint.hpp"
#include "exchange/claim.hpp"
#include "group/progress.hpp"

namespace gridloom::exchange {

/// What a call is part of. All ranks must agree on it.
struct Sequence {
  bool continues = false;    ///< The next call has more fields of the same operation.
  bool is_backward = false;  ///< The operation is an FFT's backward transform.
};

/// Runs a plan, whatever its schedule, routes and memory. `step` is the whole of a call.
/// The plan's GPU must be current in `restride`, `start` and `finish`.
class Executor final : public group::Activity, public std::enable_shared_from_this<Executor> {
 public:
  /// Collective.
  Executor(Site& site, const Request& request);

  [[nodiscard]] const Blueprint& plan() const { return plan_; }

  // Neither of these is collective.
  /// Later calls find their spans stored as `from` and `to` say.
  void restride(const geometry::Placement& from, const geometry::Placement& to);
  /// The next call parks in `scratch`, if it can.
  void lend(std::span<std::byte> scratch) { lent_ = scratch; }

  /// Other calls may be made before the `finish` of one that runs `beside` them. On a GPU it leaves
  /// `stream` free until then.
  void start(detail::Fields in, detail::Fields out, Stream stream, bool beside,
             Sequence sequence = {});
  void finish(std::optional<Stream> stream);

  /// The plans that share `Request::kin`. When one hears of a failure on the GPU, all tell their
  /// peers, who may be waiting in a plan that this rank has not called.
  using Kin = std::vector<std::weak_ptr<Executor>>;
  void set_kin(std::shared_ptr<const Kin> kin) { kin_ = std::move(kin); }

  /// The plan's error, including one that a kernel found, if the caller has not yet been told.
  std::optional<Error> take_news();
  void raise_if_failed();

  /// Why the plan has failed, if the host knows that it has.
  [[nodiscard]] copy::Verdict verdict() const { return verdict_; }
  /// Fails the plan for a reason that the caller already knows, and tells its peers.
  void give_up(copy::Verdict verdict) noexcept;

  /// The caller has let go of the plan. Peers hear of it if they may be left waiting.
  void retire(bool unwinding) noexcept;
  /// All ranks have.
  void release();

  bool advance() noexcept override;
  [[nodiscard]] bool is_active() const noexcept override { return active_; }

 private:
  [[nodiscard]] const Striding& striding() const { return plan_.stridings[round_.striding]; }

  bool step();
  bool proceed() noexcept;
  void begin_round();
  void size_round(Round& round, std::size_t fields_left) const;
  void unload();
  void complete();
  void renew_patience();
  void check_patience();

  void fail(copy::Verdict verdict, const Error& error) noexcept;
  void fail(copy::Verdict verdict) noexcept;
  /// The call in flight, or else the next.
  void fail_pending_call(copy::Verdict verdict) noexcept;
  void hear_from_gpu() noexcept;
  void refuse_call(std::size_t fields, Stream stream);

  Site& site_;
  Blueprint plan_;
  Turn turn_;
  std::shared_ptr<Claim> claim_;
  std::shared_ptr<const Kin> kin_;
  std::optional<Error> error_;
  copy::Verdict verdict_;
  std::span<std::byte> lent_;

  // The call in flight.
  bool started_ = false;  ///< From `start` to `finish`.
  bool active_ = false;   ///< Until it is complete or, on a GPU, all enqueued.
  bool in_round_ = false;
  Sequence sequence_;
  Stream caller_;
  std::vector<Field> fields_;
  std::size_t next_field_ = 0;
  Round round_;
  group::Patience patience_;
  HoldupNote holdup_{plan_.health.status()};
  std::shared_ptr<Queue> enqueuing_;  ///< Null on the host.
  bool parks_ = false;
  bool needs_workspace_ = false;  ///< To park in, since it has no scratch.
  std::byte* parking_ = nullptr;
};

}  // namespace gridloom::exchange
