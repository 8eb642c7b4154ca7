#include "transport/mpi/mpi.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "device/runtime.hpp"
#include "group/agreement.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "transport/mpi/channel.hpp"
#include "transport/mpi/gpu_support.hpp"

namespace gridloom::transport::mpi {
namespace {

using group::check_mpi;

std::string library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

bool says_it_is_gpu_aware() {
  return is_gpu_aware(device::built_with().starts_with("HIP"), library_version(),
                      [](const char* name) { return dlsym(RTLD_DEFAULT, name); });
}

device::Buffer allocate_host(std::int64_t bytes) {
  constexpr std::align_val_t page{4096};
  device::Buffer memory(static_cast<std::byte*>(operator new(bytes, page)),
                        [](std::byte* start) { operator delete(start, page); });
  std::fill_n(memory.get(), bytes, std::byte{0});  // So that the first call takes no page faults.
  return memory;
}

class MpiBackend final : public TransportBackend {
 public:
  explicit MpiBackend(const Setup& setup)
      : world_(setup.world),
        on_device_(setup.options.memory == Memory::device),
        reaches_memory_(takes_context_memory(setup)),
        takes_arrays_(!on_device_ || setup.options.mpi_buffers == MpiBuffers::in_place) {
    // The limit is the same for all communicators, but only this one is sure to state it.
    int* largest_tag = nullptr;
    int found = 0;
    check_mpi(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &found),
              "MPI_Comm_get_attr");
    const int tags = found != 0 ? *largest_tag : 32767;
    distinct_plans_ = -world_.max(-(tags - group::first_plan_tag) / max_signature);
  }

  [[nodiscard]] Abilities abilities() const override {
    Abilities all = mpi::abilities(on_device_ ? Memory::device : Memory::host);
    all.any_address = takes_arrays_;
    return all;
  }

  std::unique_ptr<Channel> open_channel(const ChannelSpec& spec) override {
    const std::int64_t bytes = (spec.send_slots + spec.receive_slots) * spec.slot_bytes;
    device::Buffer staging;
    group::all_or_none(world_, "allocating staging memory", [&] {
      if (bytes == 0) return;
      if (!on_device_) {
        staging = allocate_host(bytes);
      } else {
        staging = reaches_memory_ ? device::allocate(bytes) : device::allocate_pinned(bytes);
      }
    });
    return make_channel(communicator_of(world_).handle(), take_tags(spec.plan), taken_, spec,
                        std::move(staging), reaches_memory_);
  }

 private:
  /// Collective. The first of a run of tags that is free on all ranks.
  int take_tags(std::uint64_t plan) {
    for (std::uint64_t tried = 0; tried < distinct_plans_; ++tried) {
      const int first = group::first_plan_tag +
                        static_cast<int>((plan + tried) % distinct_plans_) * max_signature;
      if (world_.all(!taken_.contains(first))) return *taken_.insert(first).first;
    }
    fail(ErrorKind::unsupported,
         "on rank {}, MPI has no tags for more than {} live or failed plans", world_.rank(),
         distinct_plans_);
  }

  group::Group& world_;
  bool on_device_;
  bool reaches_memory_;
  /// On a GPU only by request. MPI caches what it has registered, the heap reuses its addresses,
  /// and UCX before 1.18 does not notice that.
  bool takes_arrays_;
  std::uint64_t distinct_plans_ = 1;
  /// The first tags of live plans, and of failed ones, whose messages may never have been received.
  std::set<int> taken_;
};

}  // namespace

Availability availability() {
  std::string version = library_version();
  version = version.substr(0, version.find_first_of(",\n"));
  std::replace(version.begin(), version.end(), '\t', ' ');
  if (!device::built_with().empty()) {
    version +=
        says_it_is_gpu_aware() ? ", GPU-aware" : ", not GPU-aware: device data uses pinned memory";
  }
  return {true, true, version};
}

bool takes_context_memory(const Setup& setup) {
  if (setup.options.memory == Memory::host) return true;
  const MpiBuffers buffers = *setup.options.mpi_buffers;
  return buffers == MpiBuffers::automatic ? setup.world.all(says_it_is_gpu_aware())
                                          : buffers != MpiBuffers::pinned;
}

// On the host, a chunk should still be in cache when it is sent and when it is unpacked.
std::unique_ptr<TransportBackend> start(const Setup& setup) {
  if (!setup.world.uses_mpi()) {
    fail(ErrorKind::unsupported,
         "Context on rank {}: transport = mpi needs MPI, and this context starts from a Bootstrap; "
         "use auto, ucx, nccl or nvshmem",
         setup.world.rank());
  }
  return std::make_unique<MpiBackend>(setup);
}

}  // namespace gridloom::transport::mpi
