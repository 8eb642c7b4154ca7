#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <gridloom/export.hpp>
#include <gridloom/field.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

/// What a plan does on this rank.
struct PlanInfo {
  int direct_peers = 0;         ///< Other ranks that it reaches through mapped memory.
  int network_peers = 0;        ///< Other ranks that it reaches through the transport.
  int fields_per_round = 0;     ///< How many fields share one round of signals.
  std::int64_t sent_bytes = 0;  ///< Per field, or of all unlike ones; its own block included.
  std::int64_t workspace_bytes = 0;
  std::int64_t staging_bytes = 0;
};

namespace detail {

struct Access;
struct PlanState;

}  // namespace detail

/// What transposes and halo exchanges have in common.
///
/// Calls are collective, and all ranks start their plans in the same order. A plan has one call in
/// flight. A call checks its spans before it writes anything; a refusal or a timeout fails the plan
/// for good, and the peers get an error that names the rank.
///
/// A call that writes cells which a started call uses, or reads cells which it writes, comes after
/// it. A started call keeps the `Array`s that it uses alive until `finish`.
class GRIDLOOM_API Plan {
 public:
  Plan(Plan&& other) noexcept;
  Plan& operator=(Plan&& other) noexcept;
  ~Plan();

  /// Completes the call that `start` began. On a GPU, later work in `stream` waits for it. Started
  /// plans may be finished in any order, by the thread that started them.
  void finish(Stream stream);
  /// The same, in the stream that `start` was given.
  void finish();

  [[nodiscard]] PlanInfo info() const;
  /// This rank's schedule, a line for each block.
  [[nodiscard]] std::string describe() const;

 protected:
  explicit Plan(detail::PlanState* adopted) noexcept;

  void run_fields(detail::Fields in, detail::Fields out, Stream stream);
  void start_fields(detail::Fields in, detail::Fields out, Stream stream);

 private:
  friend struct detail::Access;
  [[nodiscard]] detail::PlanState& state() const;

  std::unique_ptr<detail::PlanState> state_;
};

}  // namespace gridloom
