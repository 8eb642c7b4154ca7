#include "bench/delay.hpp"

#include <chrono>

#include "kernels/gpu/gates.hpp"

namespace gridloom::cli {
namespace {

/// Spins, because a sleep overshoots by more than a short delay lasts.
Contender::Step host_delay(std::chrono::nanoseconds length) {
  return [length] {
    const auto end = std::chrono::steady_clock::now() + length;
    while (std::chrono::steady_clock::now() < end) {
    }
  };
}

/// A gate that nobody opens holds the stream until it times out, and needs no kernel of its own.
Contender::Step stream_delay(Backend& backend, std::chrono::nanoseconds length) {
  struct Words {
    kernels::gpu::DeviceState state;
    kernels::gpu::Status status;
    kernels::Word flag;
  };
  const Bytes memory = backend.allocate(sizeof(Words));
  auto* const words = reinterpret_cast<Words*>(memory.data());
  const kernels::gpu::Gates gate{.phases = kernels::gpu::Gates::await_set,
                                 .only = {.flag = &words->flag},
                                 .device_state = &words->state,
                                 .status = &words->status,
                                 .timeout_ns = static_cast<std::uint64_t>(length.count())};
  return [&backend, memory, gate] {
    kernels::gpu::launch(gate, backend.stream());
    backend.clear(memory);  // A gate that has timed out stays open.
  };
}

}  // namespace

void delay_cycles(Contender& contender, Backend& backend, int microseconds) {
  if (microseconds == 0) return;
  const std::chrono::microseconds length(microseconds);
  Contender::Step& first = contender.steps.front();
  first = [delay = backend.on_device() ? stream_delay(backend, length) : host_delay(length),
           step = first] {
    delay();
    step();
  };
}

}  // namespace gridloom::cli
