#include "transport/ucx/ucx.hpp"

#include "support/fail.hpp"
#include "transport/ucx/chunk_bytes.hpp"
#include "transport/ucx/fabric.hpp"

namespace gridloom::transport::ucx {
namespace {

class UcxCarrier final : public Carrier {
 public:
  explicit UcxCarrier(const Setup& setup) : fabric_(setup) {}

  [[nodiscard]] Abilities abilities() const override {
    // Each message costs two round trips, so messages are larger than MPI's.
    return {.one_sided = true,
            .chunk_bytes = chunk_bytes(fabric_.on_device ? Memory::device : Memory::host)};
  }

  std::unique_ptr<Channel> open_channel(const ChannelSpec& spec) override {
    return make_channel(fabric_, spec);
  }

  std::unique_ptr<Remote> open_remote(const RemoteSpec& spec) override {
    return make_remote(fabric_, spec);
  }

 private:
  Fabric fabric_;
};

}  // namespace

Availability availability() {
  try {
    std::string detail =
        fmt::format("UCX {} at {}", api().get_version_string(), api().library.path());
    if (api().rkey_compare == nullptr) detail += ", no symmetric keys";
    if (device::why_unavailable().empty()) {
      const Worker& worker = Worker::instance();
      detail += worker.device_memory()  ? ", GPU-aware"
                : worker.is_gpu_aware() ? ", GPU-aware, but device data uses pinned memory unless "
                                          "UCX_RCACHE_ENABLE=n"
                                        : ", not GPU-aware: device data uses pinned memory";
    }
    return {true, true, detail};
  } catch (const Error& error) {
    return {true, false, error.what()};
  }
}

std::unique_ptr<Carrier> start(const Setup& setup) { return std::make_unique<UcxCarrier>(setup); }

device::Path device_path(const Adapters& adapters) {
  return {
      .may_be_rdma = adapters.verbs && availability().usable && Worker::instance().device_memory(),
      .adapter_forces_flush = adapters.data_direct};
}

}  // namespace gridloom::transport::ucx
