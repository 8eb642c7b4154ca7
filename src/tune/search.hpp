// Which candidates to time, and which one wins. It neither times nor communicates: ranks that get
// the same measurements take the same steps.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <gridloom/tune.hpp>

#include "tune/space.hpp"

namespace gridloom::tuning {

/// What planning a candidate showed about the settings that can matter on its grid. By default,
/// all of them can.
struct Traits {
  bool uses_network = true;  ///< If not, neither the transport nor the chunk size matters.
  bool uses_sync = true;
  bool uses_strategy = true;
  std::int64_t usual_chunk_bytes = 0;   ///< The transport's choice.
  std::int64_t most_bytes = INT64_MAX;  ///< No call sends more to a peer.
};

struct Measurement {
  Traits traits{};
  std::vector<double> trials{};  ///< In seconds. Just the best, if it was dropped.
  bool is_dropped = false;
  std::optional<Error> error{};
  bool has_transport = true;  ///< False if the error is that the transport did not start.
};

/// Times a candidate, and drops it if its first trials take more than `limit` seconds.
using Measure = std::function<Measurement(const Candidate& candidate, double limit)>;

/// Returns the candidates as in `Tuning`, and tells `progress` of each measurement. Fails if none
/// of them works.
std::vector<Candidate> search(const Space& space, const TuneOptions& options,
                              const Measure& measure,
                              const std::function<void(const Candidate&)>& progress);

}  // namespace gridloom::tuning
