#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <gridloom/export.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

/// What a plan does on this rank.
struct PlanInfo {
  int direct_peers = 0;         ///< Other ranks that it reaches through mapped memory.
  int network_peers = 0;        ///< Other ranks that it reaches through the transport.
  int fields_per_round = 0;     ///< How many fields share one round of signals.
  std::int64_t sent_bytes = 0;  ///< Per field, this rank's own block included.
  std::int64_t workspace_bytes = 0;
  std::int64_t staging_bytes = 0;
};

namespace detail {

/// The spans of one call, without their element type.
class Fields {
 public:
  struct Field {
    const void* data;
    std::size_t count;
  };

  template <class T>
  Fields(const std::span<T>* spans, std::size_t count)
      : spans_(spans), count_(count), get_([](const void* all, std::size_t i) {
          const std::span<T>& one = static_cast<const std::span<T>*>(all)[i];
          return Field{one.data(), one.size()};
        }) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  Field operator[](std::size_t i) const { return get_(spans_, i); }

 private:
  const void* spans_;
  std::size_t count_;
  Field (*get_)(const void*, std::size_t);
};

struct Access;
struct PlanState;

}  // namespace detail

/// What transposes and halo exchanges have in common.
///
/// Calls are collective, and all ranks start their plans in the same order. A plan has one call in
/// flight. A call checks its spans before it writes anything; a refusal or a timeout fails the plan
/// for good, and the peers get an error that names the rank.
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
