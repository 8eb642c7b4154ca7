#pragma once

#include <map>
#include <memory>
#include <vector>

#include <gridloom/layout.hpp>

#include "api/arguments.hpp"
#include "api/multiplier.hpp"
#include "api/plan_state.hpp"

namespace gridloom::detail {

/// An FFT's schedules are numbered by their schedule::Direction. Its adjoints and convolutions are
/// plans of their own, which are made when first needed: a convolution takes more workspace.
struct FftState : PlanState {
  [[nodiscard]] const schedule::FftProblem& problem() const { return *executor->plan().fft; }

  /// Collective. A plan with this one's workspace, for the problem that `change` makes of its own.
  std::unique_ptr<PlanState> plan_another(
      const char* call, Stream stream,
      const std::function<void(schedule::FftProblem&, group::Shared&)>& change) const;

  /// Collective if they are not yet planned.
  PlanState& adjoints(Stream stream);

  Layout spectrum;
  std::unique_ptr<PlanState> planned_adjoints{};
  std::vector<std::unique_ptr<PlanState>> convolutions{};
  PlanState* last_convolution = nullptr;

  // Of the convolution under way. They are kept so that later calls allocate nothing.
  std::vector<Field> inputs{};
  std::vector<MultiplierTerms> terms{};
  std::vector<kernels::Multiplier> multipliers{};
  std::map<std::int64_t, FieldCheck> value_checks{};  ///< By the bytes of an element.
};

}  // namespace gridloom::detail
