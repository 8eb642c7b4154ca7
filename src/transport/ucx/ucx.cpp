#include "transport/ucx/ucx.hpp"

#include "support/fail.hpp"
#include "transport/ucx/fabric.hpp"

namespace gridloom::transport::ucx {
namespace {

class UcxBackend final : public TransportBackend {
 public:
  explicit UcxBackend(const Setup& setup) : fabric_(setup) {}

  [[nodiscard]] Abilities abilities() const override {
    return ucx::abilities(fabric_.on_device ? Memory::device : Memory::host);
  }

  std::unique_ptr<Channel> open_channel(const ChannelSpec& spec) override {
    return make_channel(fabric_, spec);
  }

  std::unique_ptr<RmaChannel> open_rma_channel(const RmaChannelSpec& spec) override {
    return make_rma_channel(fabric_, spec);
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

std::unique_ptr<TransportBackend> start(const Setup& setup) {
  return std::make_unique<UcxBackend>(setup);
}

device::Path device_path(const Adapters& adapters) {
  return {
      .may_be_rdma = adapters.verbs && availability().usable && Worker::instance().device_memory(),
      .adapter_forces_flush = adapters.data_direct};
}

}  // namespace gridloom::transport::ucx
