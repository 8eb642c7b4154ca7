// NVSHMEM's puts and signals, promising no more than they do over a network.
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "standin/hooks.hpp"
#include "standin/nvshmem/state.hpp"
#include "transport/nvshmem/headers.hpp"

using namespace gridloom::standin;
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

void deliver(const State& self, const Put& put, const void* data, bool hidden) {
  if (put.bytes > 0 && hidden) {
    self.job.write_unflushed(put.peer, self.heap.offset_of(put.to), data, put.bytes);
  } else if (put.bytes > 0) {
    std::memmove(self.heap.on(put.peer, put.to), data, put.bytes);
  }
  if (!put.signal) return;
  const std::atomic_ref word(
      *reinterpret_cast<std::uint64_t*>(self.heap.on(put.peer, put.signal->word)));
  if (put.signal->operation == NVSHMEM_SIGNAL_ADD) {
    word += put.signal->value;
  } else {
    word = put.signal->value;
  }
}

Network::Delivery delivery_of(const State& self, const Put& put, Source source, bool hidden) {
  if (source == Source::read_on_delivery) {
    return [&self, put, hidden] { deliver(self, put, put.from, hidden); };
  }
  const auto* from = static_cast<const std::byte*>(put.from);
  return [&self, put, hidden, copy = std::vector(from, from + put.bytes)] {
    deliver(self, put, copy.data(), hidden);
  };
}

/// Takes the second half of the data off `put`, which keeps the signal.
Put split_off_tail(Put& put) {
  const std::size_t head = put.bytes / 2;
  return {put.peer, static_cast<std::byte*>(put.to) + head,
          static_cast<const std::byte*>(put.from) + head, std::exchange(put.bytes, head) - head};
}

void enqueue_put(const char* call, const Put& whole, Source source, cudaStream_t stream) {
  State& self = enter(call);
  check(self, call, whole);
  const std::chrono::milliseconds delay(setting("GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS", 3));
  const Promises promises = Promises::now();
  const bool is_remote = !self.job.maps(whole.peer) && whole.bytes > 0;
  const bool hidden = is_remote && promises.hides_data;
  const bool signal_overtakes =
      is_remote && whole.signal && source == Source::read_on_delivery && !promises.orders_posts;
  const bool outlasts_quiet = is_remote && !whole.signal && !promises.quiet_lands;

  gridloom_standin_enqueue(stream, [=, &self] {
    check(self, call, whole);  // The memory may have been freed since.
    Put put = whole;
    if (put.signal && source == Source::read_at_once) self.network.fence(put.peer);
    if (signal_overtakes || outlasts_quiet) {
      self.network.post(delivery_of(self, split_off_tail(put), Source::read_at_once, hidden),
                        16 * delay, outlasts_quiet ? std::optional(put.peer) : std::nullopt);
    }
    self.network.post(delivery_of(self, put, source, hidden), delay);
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

void enqueue_wait(const char* call, std::uint64_t* word, int comparison, std::uint64_t value,
                  bool flushes, cudaStream_t stream) {
  const State& self = enter(call);
  self.job.require_concurrency(call);
  check_word(self, call, word);
  gridloom_standin_enqueue(stream, [=, &self] {
    await([&] { return compare(std::atomic_ref(*word).load(), comparison, value); });
    if (flushes) self.job.flush();
  });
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
  enqueue_wait(__func__, word, comparison, value, false, stream);
}

void nvshmemx_uint64_wait_until_on_stream(std::uint64_t* word, int comparison, std::uint64_t value,
                                          cudaStream_t stream) {
  enqueue_wait(__func__, word, comparison, value, Promises::now().flushes, stream);
}

void nvshmemx_quiet_on_stream(cudaStream_t stream) {
  State& self = enter(__func__);
  gridloom_standin_enqueue(stream, [&self] { self.network.quiet(); });
}
