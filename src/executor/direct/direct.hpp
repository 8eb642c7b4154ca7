// The direct route: a rank's own blocks, and those for peers whose memory is mapped here. The
// protocol is in kernels/signals.hpp.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "executor/failure/state.hpp"
#include "executor/route.hpp"
#include "kernels/gpu_fft/transform.hpp"
#include "kernels/host_fft/transform.hpp"
#include "schedule/plan.hpp"

namespace gridloom::executor {

/// Whether a GPU's kernels signal each other through pinned host memory. Where streams do the
/// waiting, a watchdog must be able to set the words, and AMD's device memory would hide them.
bool signals_through_host(const Resources& resources);

/// A plan's one set of signals. Each slice takes a pair of ranks once through the protocol, or not
/// at all, and both ranks know which. So slices follow each other just as calls do.
class MappedPeers {
 public:
  /// Collective. The signals are zeroed before any peer can see them.
  MappedPeers(const Resources& resources, const schedule::Plan& plan, const FailureState& state,
              const std::string& subject);

  [[nodiscard]] const std::vector<kernels::MappedPeer>& all() const { return all_; }
  /// In the order of `slice.direct`, each with its part in the slice.
  [[nodiscard]] std::vector<kernels::MappedPeer> of(const schedule::Step& step,
                                                    const schedule::Slice& slice) const;

 private:
  std::shared_ptr<symmetric::HeapBlock> signals_;
  std::vector<kernels::MappedPeer> all_;
};

/// For each field of a round, its sums go from its buffer to its output.
std::array<kernels::Buffers, kernels::max_fields> buffers_for_sums(const Round& round);

/// They also work out a step's sums, and do the transforms of local and fused steps with `kernels`.
std::unique_ptr<Route> make_host_direct(Resources& resources, FailureState& state,
                                        MappedPeers peers, kernels::Transforms* kernels);
std::unique_ptr<Route> make_device_direct(Resources& resources, FailureState& state,
                                          MappedPeers peers, kernels::gpu_fft::Transforms* kernels);

/// For the transforms of staged steps, which go into a slice buffer.
std::unique_ptr<Route> make_host_local(kernels::Transforms& kernels);
std::unique_ptr<Route> make_device_local(FailureState& state,
                                         kernels::gpu_fft::Transforms& kernels);

}  // namespace gridloom::executor
