// A gate holds a stream until words are set that a network writes. Unlike a vendor's wait, it times
// out, and it keeps a failed plan's stale data from being taken for good.
#pragma once

#include <cstdint>

#include <gridloom/stream.hpp>

#include "copy/gpu/state.hpp"

namespace gridloom::copy::gpu {

/// One peer's words.
struct Gate {
  Word* flag = nullptr;
  /// The peer's verdict, which it sends after its last message. May be null.
  const Word* told = nullptr;
  /// The first word of the message. Transfers that are already enqueued go on after their plan has
  /// failed, so this holds the round's signature, and above it the sender's verdict.
  Word* seal = nullptr;
  int label = 0;  ///< The culprit to name if the peer never answers.
};

/// One launch, which takes its steps in this order.
struct Gates {
  enum Steps : std::uint32_t {
    /// Waits until each flag is at least `least`. If the plan fails, it sets the flag to that, so
    /// that a vendor's wait behind the gate cannot block.
    await_set = 1,
    await_clear = 2,
    set_flags = 4,
    clear_flags = 8,
    check_seals = 16,
    write_seals = 32,
    /// Tell the watchdog that a vendor's wait follows, or that none does.
    light_beacon = 64,
    dim_beacon = 128,
    /// Takes the status's verdict: the watchdog may have cut the vendor's wait short.
    heed_watchdog = 256,
  };
  std::uint32_t steps = 0;

  const Gate* gates = nullptr;  ///< In device memory. If null, there is just the `only` one.
  int count = 1;
  Gate only{};
  Word least = 1;
  int signature = 0;

  Tally* tally = nullptr;
  Status* status = nullptr;
  std::uint64_t timeout_ns = 0;
  /// Gets the verdict that the seals got, for the copy behind the gate to obey. May be null.
  Tally* guard = nullptr;
};

void launch(const Gates& gates, Stream stream);

/// Sets a word after all earlier work in `stream`, and after its writes. It is a kernel, because a
/// stream's own write reaches mapped memory only from CUDA 12.5.
void store(Word* word, Word value, Stream stream);

}  // namespace gridloom::copy::gpu
