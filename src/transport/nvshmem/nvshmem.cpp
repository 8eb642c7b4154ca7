#include "transport/nvshmem/nvshmem.hpp"

#include <utility>

#include "device/flush.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "transport/nvshmem/api.hpp"
#include "transport/nvshmem/estate.hpp"
#include "transport/nvshmem/heap.hpp"
#include "transport/nvshmem/startup.hpp"

namespace gridloom::transport::nvshmem {
namespace {

/// Calling a finalised NVSHMEM would end the process.
const Api& running() {
  if (!api().is_initialized()) fail(ErrorKind::invalid_state, "the program has finalised NVSHMEM");
  return api();
}

/// Between ranks that it maps, NVSHMEM runs a non-blocking put in a stream of its own, which only a
/// quiet joins again. That is slower than a plain copy, and it breaks a capture.
bool may_post(const std::byte* to, int rank, Stream stream) {
  return api().pointer(to, rank) == nullptr && device::capture_id(stream) == 0;
}

class NvshmemRemote final : public Remote {
 public:
  NvshmemRemote(RemoteSpec spec, bool needs_acquire)
      : spec_(std::move(spec)), needs_acquire_(needs_acquire) {}

  void put(const Put& put, Stream stream) override { write(put, true, stream); }
  void post(const Put& put, Stream stream) override {
    write(put, !may_post(spec_.data->data(), put.rank, stream), stream);
  }
  void quiet(Stream stream) override { running().quiet(native(stream)); }
  void barrier(Stream stream) override { whole_team()->barrier(stream); }

  // NVSHMEM's own wait returns at once here, having flushed in whatever way the platform needs.
  void acquire(std::int64_t signal, Stream stream) override {
    if (needs_acquire_) running().wait_until(word(signal), NVSHMEM_CMP_NE, 0, native(stream));
  }

 private:
  [[nodiscard]] std::uint64_t* word(std::int64_t offset) const {
    return reinterpret_cast<std::uint64_t*>(spec_.signals->data() + offset);
  }

  void write(const Put& put, bool blocking, Stream stream) const {
    const Api& library = running();
    std::byte* const to = spec_.data->data() + put.to;
    if (put.signal < 0) {
      if (put.bytes == 0) return;
      (blocking ? library.put : library.post)(to, put.from, put.bytes, put.rank, native(stream));
    } else if (put.bytes == 0) {
      library.signal(word(put.signal), put.value, NVSHMEM_SIGNAL_SET, put.rank, native(stream));
    } else {
      (blocking ? library.put_signal : library.post_signal)(
          to, put.from, put.bytes, word(put.signal), put.value, NVSHMEM_SIGNAL_SET, put.rank,
          native(stream));
    }
  }

  RemoteSpec spec_;
  bool needs_acquire_;
};

/// Barrier mode. The first barrier says that every slot is free, and the second that it is full.
class BarrierConvoy final : public Convoy {
 public:
  BarrierConvoy(std::shared_ptr<Team> team, std::shared_ptr<symmetric::Block> staging)
      : team_(std::move(team)), staging_(std::move(staging)) {}

  void move(std::span<const Shipment> sends, std::span<const Shipment> /*receives*/,
            Stream stream) override {
    const Api& library = running();
    std::byte* const base = staging_->data();
    team_->barrier(stream);
    for (const Shipment& send : sends) {
      const auto put = may_post(base, send.peer, stream) ? library.post : library.put;
      put(base + send.to, base + send.from, send.bytes, send.peer, native(stream));
    }
    team_->barrier(stream);
  }

 private:
  std::shared_ptr<Team> team_;
  std::shared_ptr<symmetric::Block> staging_;
};

class NvshmemCarrier final : public Carrier {
 public:
  explicit NvshmemCarrier(const Setup& setup)
      : setup_(setup),
        is_guest_(ensure_running(setup)),
        needs_acquire_(
            device::decide_flush(*setup.options.flush, device::properties(setup.gpu), {}).method !=
            device::FlushDecision::none) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.needs_host = false,
            .one_sided = true,
            .needs_acquire = needs_acquire_,
            .chunk_bytes = chunk_bytes};
  }

  std::unique_ptr<symmetric::Heap> make_heap(group::Ledger& ledger) override {
    return nvshmem::make_heap(setup_, ledger);
  }

  // A guest cannot know how many teams the program has left.
  std::unique_ptr<Convoy> open_convoy(const ConvoySpec& spec) override {
    return std::make_unique<BarrierConvoy>(
        is_guest_ ? whole_team() : team_for(setup_.world, spec.peers), spec.staging);
  }

  std::unique_ptr<Remote> open_remote(const RemoteSpec& spec) override {
    return std::make_unique<NvshmemRemote>(spec, needs_acquire_);
  }

 private:
  Setup setup_;
  bool is_guest_;
  bool needs_acquire_;
};

}  // namespace

Availability availability() {
  try {
    const auto [major, minor, patch] = find().version;
    const std::string found =
        fmt::format("NVSHMEM {}.{}.{} at {}", major, minor, patch, api().library.path());
    const bool has_gpu = device::why_unavailable().empty();
    return {true, has_gpu, has_gpu ? found : found + "; there is no GPU"};
  } catch (const Error& error) {
    return {true, false, error.what()};
  }
}

std::unique_ptr<Carrier> start(const Setup& setup) {
  return std::make_unique<NvshmemCarrier>(setup);
}

}  // namespace gridloom::transport::nvshmem
