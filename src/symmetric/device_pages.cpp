// Shared GPU memory, from the driver's virtual memory mappings.
#include "device/runtime.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::symmetric {
namespace {

class DevicePages final : public Pages {
 public:
  explicit DevicePages(std::int64_t capacity) : capacity_(capacity) {}

  [[nodiscard]] std::int64_t capacity() const override { return capacity_; }
  [[nodiscard]] std::int64_t granule(std::int64_t /*bytes*/) const override { return granule_; }

  std::byte* reserve(std::int64_t bytes) override { return device::reserve_addresses(bytes); }

  void release(std::byte* address, std::int64_t bytes) noexcept override {
    device::release_addresses(address, bytes);
  }

  Descriptor map_new(std::byte* address, std::int64_t bytes, std::int64_t /*used*/) override {
    Descriptor shared(device::map_new(address, bytes));
    prepare(address, bytes);
    return shared;
  }

  void map_shared(std::byte* address, std::int64_t bytes, const Descriptor& shared) override {
    device::map_shared(address, bytes, shared.get());
  }

  void unmap(std::byte* address, std::int64_t bytes) noexcept override {
    device::unmap(address, bytes);
  }

  void prepare(std::byte* address, std::int64_t bytes) override {
    device::fill_zero(address, bytes, device::stream_of(stream_));
    device::synchronize(device::stream_of(stream_));
  }

 private:
  std::int64_t capacity_;
  std::int64_t granule_ = device::mapping_granule();
  device::OwnedStream stream_ = device::make_stream();
};

}  // namespace

std::unique_ptr<Pages> device_pages(std::int64_t capacity) {
  return std::make_unique<DevicePages>(capacity);
}

}  // namespace gridloom::symmetric
