#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <set>
#include <tuple>

#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/quantile.hpp"

namespace gridloom::tuning {
namespace {

using Outcome = Candidate::Outcome;

constexpr double no_limit = std::numeric_limits<double>::infinity();
/// Larger chunks would cost more staging memory than they can be worth.
constexpr std::int64_t largest_chunk = 64 * mib;

struct Tried {
  Candidate candidate;
  Traits traits{};
  std::vector<double> trials{};  ///< Rising.

  void take(const Measurement& measurement) {
    traits = measurement.error ? Traits{} : measurement.traits;
    if (measurement.error) {
      candidate.outcome = Outcome::failed;
      candidate.seconds = candidate.spread = 0;
      candidate.failure = measurement.error->what();
      return;
    }
    trials.insert(trials.end(), measurement.trials.begin(), measurement.trials.end());
    std::sort(trials.begin(), trials.end());
    candidate.outcome = measurement.is_dropped ? Outcome::dropped : Outcome::timed;
    candidate.seconds = quantile(trials, 0.5);
    candidate.spread = quantile(trials, 0.75) - quantile(trials, 0.25);
  }

  /// Whether `other` differs from this one only in settings that cannot matter.
  [[nodiscard]] bool stands_for(const Candidate& other) const {
    const auto message_bytes = [&](std::int64_t chunk) {
      return std::min(chunk > 0 ? chunk : traits.usual_chunk_bytes, traits.most_bytes);
    };
    const bool same_network =
        other.protocol.transport == candidate.protocol.transport &&
        message_bytes(other.chunk_bytes) == message_bytes(candidate.chunk_bytes);
    return other.ranks == candidate.ranks && (same_network || !traits.uses_network) &&
           (other.protocol.sync == candidate.protocol.sync || !traits.uses_sync) &&
           (other.fft_strategy == candidate.fft_strategy || !traits.uses_strategy);
  }
};

bool is_ahead(const Tried* a, const Tried* b) {
  return std::tie(a->candidate.outcome, a->candidate.seconds) <
         std::tie(b->candidate.outcome, b->candidate.seconds);
}

class Search {
 public:
  Search(const Space& space, const TuneOptions& options, const Measure& measure,
         const std::function<void(const Candidate&)>& progress)
      : space_(space), options_(options), measure_(measure), progress_(progress) {}

  std::vector<Candidate> run() {
    sweep();
    if (!options_.exhaustive) {
      // Settings interact, so vary those of the runners-up too, and then once more the winner's.
      improve(3);
      improve(1);
    }
    const Tried* choice = play_off(options_.exhaustive ? leaders(tried_.size(), no_limit)  //
                                                       : leaders(4, 1.25));
    if (choice == nullptr) {
      fail(first_error_->kind(), "tune: no candidate works; the first said: {}",
           first_error_->what());
    }
    std::vector<Candidate> candidates{choice->candidate};
    for (const Tried* other : ranking()) {
      if (other != choice) candidates.push_back(other->candidate);
    }
    return candidates;
  }

 private:
  /// Goes through all combinations, or only as far as the first that works.
  void sweep() {
    for (const auto& grid : space_.grids) {
      for (const Protocol protocol : space_.protocols) {
        for (const FftStrategy strategy : space_.strategies) {
          const Candidate candidate{grid, protocol, space_.fixed_chunk_bytes.value_or(0), strategy};
          const Tried* tried = attempt(candidate);
          if (tried == nullptr || tried->candidate.outcome == Outcome::failed) continue;
          if (!options_.exhaustive) return;
          vary(candidate, &Candidate::chunk_bytes, chunks_for(tried->traits));
        }
      }
    }
  }

  /// Varies one setting at a time, in each of the `width` fastest candidates so far.
  void improve(std::size_t width) {
    for (const Tried* leader : leaders(width)) {
      vary(leader->candidate, &Candidate::ranks, space_.grids);
    }
    for (const Tried* leader : leaders(width)) {
      vary(leader->candidate, &Candidate::fft_strategy, space_.strategies);
    }
    for (const Tried* leader : leaders(width)) {
      vary(leader->candidate, &Candidate::protocol, space_.protocols);
    }
    for (const Tried* leader : leaders(width)) {
      vary(leader->candidate, &Candidate::chunk_bytes, chunks_for(leader->traits));
    }
  }

  template <class T>
  void vary(const Candidate& base, T Candidate::*setting, const std::vector<T>& values) {
    Candidate candidate{base.ranks, base.protocol, base.chunk_bytes, base.fft_strategy};
    for (const T& value : values) {
      candidate.*setting = value;
      attempt(candidate);
    }
  }

  [[nodiscard]] std::vector<std::int64_t> chunks_for(const Traits& traits) const {
    if (space_.fixed_chunk_bytes) return {};
    const std::int64_t usual = traits.usual_chunk_bytes;
    std::vector<std::int64_t> chunks{0, usual * 4, usual / 4, usual * 16, usual / 16};
    std::erase_if(chunks, [](std::int64_t bytes) { return bytes > largest_chunk; });
    return chunks;
  }

  /// Times `candidate`, unless one that stands for it has been. Null if its transport is absent.
  const Tried* attempt(const Candidate& candidate) {
    for (const Tried& earlier : tried_) {
      if (earlier.stands_for(candidate)) return &earlier;
    }
    if (absent_.contains(candidate.protocol.transport)) return nullptr;
    const std::vector<Tried*> best = leaders(1);
    const bool may_drop = !best.empty() && options_.drop_ratio > 0 && !options_.exhaustive;
    Tried& tried = tried_.emplace_back(Tried{candidate});
    time(tried, may_drop ? options_.drop_ratio * best[0]->candidate.seconds : no_limit);
    return &tried;
  }

  void time(Tried& tried, double limit) {
    const Measurement measurement = measure_(tried.candidate, limit);
    if (!first_error_) first_error_ = measurement.error;
    if (!measurement.has_transport) absent_.insert(tried.candidate.protocol.transport);
    tried.take(measurement);
    progress_(tried.candidate);
  }

  /// The fastest of many is often just the luckiest, so the finalists are timed again, in turns.
  const Tried* play_off(std::vector<Tried*> finalists) {
    for (int round = 0; round < 2 && finalists.size() > 1; ++round) {
      for (Tried* finalist : finalists) time(*finalist, no_limit);
      std::erase_if(finalists, [](auto* one) { return one->candidate.outcome != Outcome::timed; });
    }
    if (finalists.empty()) finalists = leaders(1);
    return finalists.empty() ? nullptr
                             : *std::min_element(finalists.begin(), finalists.end(), is_ahead);
  }

  std::vector<Tried*> ranking() {
    std::vector<Tried*> all;
    for (Tried& tried : tried_) all.push_back(&tried);
    std::stable_sort(all.begin(), all.end(), is_ahead);
    return all;
  }

  /// The fastest that were timed in full, down to `ratio` times the best.
  std::vector<Tried*> leaders(std::size_t most, double ratio = no_limit) {
    std::vector<Tried*> few;
    for (Tried* tried : ranking()) {
      if (few.size() == most || tried->candidate.outcome != Outcome::timed) break;
      if (!few.empty() && tried->candidate.seconds > ratio * few[0]->candidate.seconds) break;
      few.push_back(tried);
    }
    return few;
  }

  const Space& space_;
  const TuneOptions& options_;
  const Measure& measure_;
  const std::function<void(const Candidate&)>& progress_;
  std::deque<Tried> tried_;  ///< Its elements stay where they are as it grows.
  std::set<Transport> absent_;
  std::optional<Error> first_error_;
};

}  // namespace

std::vector<Candidate> search(const Space& space, const TuneOptions& options,
                              const Measure& measure,
                              const std::function<void(const Candidate&)>& progress) {
  return Search(space, options, measure, progress).run();
}

}  // namespace gridloom::tuning
