#include "transport/nccl/nccl.hpp"

#include <utility>

#include "device/runtime.hpp"
#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "support/integer.hpp"
#include "transport/nccl/communicators.hpp"

namespace gridloom::transport::nccl {
namespace {

/// NCCL runs a communicator's groups in the order of their calls, whatever their streams.
class NcclConvoy final : public Convoy {
 public:
  NcclConvoy(ncclComm_t comm, std::shared_ptr<symmetric::Block> staging)
      : comm_(comm), staging_(std::move(staging)) {}

  void move(std::span<const Shipment> sends, std::span<const Shipment> receives,
            Stream stream) override {
    if (sends.empty() && receives.empty()) return;
    auto* const native = static_cast<cudaStream_t>(stream.handle());
    std::byte* const base = staging_->data();
    check(api().group_start(), "ncclGroupStart");
    // The group's end reports any error, and must be reached.
    for (const Shipment& out : sends) {
      api().send(base + out.from, out.bytes, ncclUint8, out.peer, comm_, native);
    }
    for (const Shipment& in : receives) {
      api().receive(base + in.to, in.bytes, ncclUint8, in.peer, comm_, native);
    }
    check(api().group_end(), "ncclGroupEnd");
  }

 private:
  ncclComm_t comm_;
  std::shared_ptr<symmetric::Block> staging_;
};

class NcclCarrier final : public Carrier {
 public:
  explicit NcclCarrier(const Setup& setup)
      : world_(setup.world), comm_(borrow_communicator(setup)) {}

  [[nodiscard]] Abilities abilities() const override {
    return {.needs_host = false, .chunk_bytes = chunk_bytes};
  }

  // NCCL connects two ranks at their first message, and blocks the thread for that. So the first
  // message goes now: one byte of the staging, which is all zeros.
  std::unique_ptr<Convoy> open_convoy(const ConvoySpec& spec) override {
    auto convoy = std::make_unique<NcclConvoy>(comm_.get(), spec.staging);
    group::all_or_none(world_, "connecting NCCL", [] {
      group::complete_all();
      device::synchronize_device();
    });
    group::all_or_none(world_, "connecting NCCL", [&] {
      std::vector<Shipment> greetings;
      for (const int peer : spec.peers) greetings.push_back({peer, 0, 1, 1});
      convoy->move(greetings, greetings, {});
      device::synchronize({});
    });
    return convoy;
  }

 private:
  group::Group& world_;
  std::shared_ptr<ncclComm> comm_;
};

}  // namespace

Availability availability() {
  try {
    int version = 0;
    check(api().version(&version), "ncclGetVersion");
    const std::string found = fmt::format("NCCL {}.{}.{} at {}", version / 10000,
                                          version / 100 % 100, version % 100, api().library.path());
    const bool has_gpu = device::why_unavailable().empty();
    return {true, has_gpu, has_gpu ? found : found + "; there is no GPU"};
  } catch (const Error& error) {
    return {true, false, error.what()};
  }
}

std::unique_ptr<Carrier> start(const Setup& setup) { return std::make_unique<NcclCarrier>(setup); }

}  // namespace gridloom::transport::nccl
