#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <gridloom/front_end.hpp>

#include "device/runtime.hpp"
#include "tune/problem.hpp"
#include "tune/search.hpp"

namespace gridloom::tuning {

/// The plans and memory of the caller's work, for one candidate. Its calls are collective, and fail
/// on all ranks or on none.
class TimedWork {
 public:
  /// `context` has the candidate's settings.
  TimedWork(const Context& context, const Problem& problem, const Candidate& candidate);

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Runs each item in turn, and returns the weighted sum of their seconds on the slowest rank.
  double trial();

 private:
  /// The fields that one side of a call reads or writes.
  struct Side {
    std::int64_t count = 0;
    std::int64_t element_bytes = 0;
    std::vector<std::span<std::byte>> spans{};  ///< Whose sizes count elements, as a plan's do.
  };

  using Call = std::function<void(detail::Fields in, detail::Fields out, Stream)>;

  struct Item {
    Call call;
    std::array<Side, 2> sides;
    int fields = 1;
    bool in_place = false;
    bool own_memory = false;
    double weight = 1;
    int batch = 1;  ///< Calls in the next trial.
  };

  [[nodiscard]] Layout layout(int axis, const LayoutOptions& storage) const;
  Item plan(const TransposeWork& work);
  Item plan(const HaloWork& work);
  Item plan(const FftWork& work);
  Call adopt(detail::UntypedPlan made, int fields);

  void provide_memory();
  std::byte* make_array(std::int64_t bytes);
  std::byte* make_own(std::int64_t bytes);
  double seconds_per_call(const Item& item);

  const Context& context_;
  executor::Resources& resources_;
  Pencils pencils_;
  FftStrategy strategy_;
  device::OwnedStream stream_;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<Item> items_;
  Traits traits_{false, false, false, 0, 0};
};

}  // namespace gridloom::tuning
