#pragma once

#include <string>
#include <vector>

#include <gridloom/tune.hpp>

#include "api/runtime.hpp"
#include "tune/space.hpp"

namespace gridloom::tuning {

/// The arguments of `tune`, checked and agreed on.
struct Problem {
  const Extents& extents;
  const TuneOptions& options;
  std::vector<Work> work{};  ///< Without the items that weigh nothing.
  Space space{};
  /// All of it that can change the answer, a line for each fact.
  std::string description{};

  /// The caller's options, with a candidate's settings filled in.
  [[nodiscard]] ContextOptions context_for(const Candidate& candidate) const;
  [[nodiscard]] PencilOptions pencils_for(const Candidate& candidate) const;
};

/// Collective over `survey`, a context with the caller's options.
Problem agree_on_problem(detail::Runtime& survey, const Extents& extents,
                         const std::vector<Work>& work, const TuneOptions& options);

}  // namespace gridloom::tuning
