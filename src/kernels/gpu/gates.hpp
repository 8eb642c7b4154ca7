// A gate holds a stream until words are set that a network writes. Unlike a vendor's wait, it times
// out, and it keeps a failed plan's stale data from being taken for good.
#pragma once

#include <cstdint>

#include <gridloom/stream.hpp>

#include "kernels/gpu/state.hpp"

namespace gridloom::kernels::gpu {

/// One peer's words.
struct Gate {
  Word* flag = nullptr;
  /// The peer's failure code, which it sends after its last message. May be null.
  const Word* notice = nullptr;
  /// The first word of the message. Transfers that are already enqueued go on after their plan has
  /// failed, so this holds the round's signature, and above it the sender's failure code.
  Word* header = nullptr;
  int label = 0;  ///< The culprit to name if the peer never answers.
};

/// One launch, which takes its phases in this order.
struct Gates {
  enum Phases : std::uint32_t {
    /// Waits until each flag is at least `least`. If the plan fails, it sets the flag to that, so
    /// that a vendor's wait behind the gate cannot block.
    await_set = 1,
    await_clear = 2,
    set_flags = 4,
    clear_flags = 8,
    check_headers = 16,
    write_headers = 32,
    /// Tell the watchdog that a vendor's wait follows, or that none does.
    enter_vendor_wait = 64,
    leave_vendor_wait = 128,
    /// Takes the status's failure code: the watchdog may have cut the vendor's wait short.
    heed_watchdog = 256,
  };
  std::uint32_t phases = 0;

  const Gate* gates = nullptr;  ///< In device memory. If null, there is just the `only` one.
  int count = 1;
  Gate only{};
  Word least = 1;
  int signature = 0;

  DeviceState* device_state = nullptr;
  Status* status = nullptr;
  std::uint64_t timeout_ns = 0;
  /// Gets the failure code that the headers got, for the copy behind the gate to obey. May be null.
  DeviceState* guard = nullptr;
};

void launch(const Gates& gates, Stream stream);

/// Sets a word after all earlier work in `stream`, and after its writes. It is a kernel, because a
/// stream's own write reaches mapped memory only from CUDA 12.5.
void store(Word* word, Word value, Stream stream);

}  // namespace gridloom::kernels::gpu
