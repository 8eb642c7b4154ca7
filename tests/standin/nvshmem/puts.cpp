// NVSHMEM's puts and signals, promising no more than they do over a network.
#include <cstring>
#include <optional>
#include <vector>

#include "standin/hooks.hpp"
#include "standin/nvshmem/state.hpp"
#include "transport/nvshmem/headers.hpp"

using namespace gridloom::standin::nvshmem;

namespace {

struct Signal {
  std::uint64_t* word;
  std::uint64_t value;
  int operation;
};

/// Addresses are in this rank's heap, and `to` and the signal stand for their twins on `peer`.
struct Put {
  int peer;
  void* to = nullptr;
  const void* from = nullptr;
  std::size_t bytes = 0;
  std::optional<Signal> signal = std::nullopt;
};

enum class Source { read_at_once, read_on_delivery };

void check_word(const State& self, const char* call, const std::uint64_t* word) {
  self.heap.require(call, "signal", word, sizeof *word);
  if (self.heap.offset_of(word) % sizeof *word != 0) die("{}: the signal is misaligned", call);
}

void check(const State& self, const char* call, const Put& put) {
  self.job.require_rank(call, put.peer);
  if (put.bytes > 0) {
    self.heap.require(call, "source", put.from, put.bytes);
    self.heap.require(call, "destination", put.to, put.bytes);
  }
  if (!put.signal) return;
  check_word(self, call, put.signal->word);
  const int operation = put.signal->operation;
  if (operation != NVSHMEM_SIGNAL_SET && operation != NVSHMEM_SIGNAL_ADD) {
    die("{}: there is no signal operation {}", call, operation);
  }
}

void deliver(const Heap& heap, const Put& put, const void* data) {
  if (put.bytes > 0) std::memmove(heap.on(put.peer, put.to), data, put.bytes);
  if (!put.signal) return;
  const std::atomic_ref word(
      *reinterpret_cast<std::uint64_t*>(heap.on(put.peer, put.signal->word)));
  if (put.signal->operation == NVSHMEM_SIGNAL_ADD) {
    word += put.signal->value;
  } else {
    word = put.signal->value;
  }
}

void enqueue_put(const char* call, const Put& put, Source source, cudaStream_t stream) {
  State& self = enter(call);
  check(self, call, put);
  const std::chrono::milliseconds delay(setting("GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS", 3));
  gridloom_standin_enqueue(stream, [=, &self] {
    check(self, call, put);  // The memory may have been freed since.
    if (source == Source::read_on_delivery) {
      self.network.post([put, &self] { deliver(self.heap, put, put.from); }, delay);
    } else {
      const auto* from = static_cast<const std::byte*>(put.from);
      self.network.post(
          [put, &self, copy = std::vector(from, from + put.bytes)] {
            deliver(self.heap, put, copy.data());
          },
          delay);
    }
  });
}

bool compare(std::uint64_t seen, int comparison, std::uint64_t value) {
  switch (comparison) {
    case NVSHMEM_CMP_EQ:
      return seen == value;
    case NVSHMEM_CMP_NE:
      return seen != value;
    case NVSHMEM_CMP_GT:
      return seen > value;
    case NVSHMEM_CMP_LE:
      return seen <= value;
    case NVSHMEM_CMP_LT:
      return seen < value;
    case NVSHMEM_CMP_GE:
      return seen >= value;
    default:
      die("there is no comparison {}", comparison);
  }
}

}  // namespace

void nvshmemx_putmem_on_stream(void* to, const void* from, std::size_t bytes, int peer,
                               cudaStream_t stream) {
  enqueue_put(__func__, {peer, to, from, bytes}, Source::read_at_once, stream);
}

void nvshmemx_putmem_nbi_on_stream(void* to, const void* from, std::size_t bytes, int peer,
                                   cudaStream_t stream) {
  enqueue_put(__func__, {peer, to, from, bytes}, Source::read_on_delivery, stream);
}

void nvshmemx_putmem_signal_on_stream(void* to, const void* from, std::size_t bytes,
                                      std::uint64_t* word, std::uint64_t value, int operation,
                                      int peer, cudaStream_t stream) {
  enqueue_put(__func__, {peer, to, from, bytes, Signal{word, value, operation}},
              Source::read_at_once, stream);
}

void nvshmemx_putmem_signal_nbi_on_stream(void* to, const void* from, std::size_t bytes,
                                          std::uint64_t* word, std::uint64_t value, int operation,
                                          int peer, cudaStream_t stream) {
  enqueue_put(__func__, {peer, to, from, bytes, Signal{word, value, operation}},
              Source::read_on_delivery, stream);
}

void nvshmemx_signal_op_on_stream(std::uint64_t* word, std::uint64_t value, int operation, int peer,
                                  cudaStream_t stream) {
  enqueue_put(__func__, {.peer = peer, .signal = Signal{word, value, operation}},
              Source::read_on_delivery, stream);
}

void nvshmemx_signal_wait_until_on_stream(std::uint64_t* word, int comparison, std::uint64_t value,
                                          cudaStream_t stream) {
  const State& self = enter(__func__);
  self.job.require_concurrency(__func__);
  check_word(self, __func__, word);
  gridloom_standin_enqueue(stream, [=] {
    await([&] { return compare(std::atomic_ref(*word).load(), comparison, value); });
  });
}

void nvshmemx_quiet_on_stream(cudaStream_t stream) {
  State& self = enter(__func__);
  gridloom_standin_enqueue(stream, [&self] { self.network.quiet(); });
}
