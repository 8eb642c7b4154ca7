#include "transport/ucx/fabric.hpp"

#include "group/agreement.hpp"
#include "group/progress.hpp"
#include "transport/ucx/notes.hpp"
#include "transport/ucx/ucx.hpp"

namespace gridloom::transport::ucx {
namespace {

Worker& start_worker(group::Group& world) {
  group::all_or_none(world, "Context with transport = ucx", [] { Worker::instance(); });
  // Over TCP, a put lands and is acknowledged only while its target progresses.
  group::serve_while_waiting([]() noexcept {
    if (NoteQueue::any_is_open()) Worker::instance().progress();
  });
  return Worker::instance();
}

std::optional<int> compare_keys(void* left, void* right) {
  const std::uint64_t no_fields = 0;
  int order = 0;
  const ucs_status_t status =
      locked(api().rkey_compare, Worker::instance().handle(), static_cast<ucp_rkey_h>(left),
             static_cast<ucp_rkey_h>(right), &no_fields, &order);
  return status == UCS_OK ? std::optional(order) : std::nullopt;
}

}  // namespace

Fabric::Fabric(const Setup& setup)
    : world(setup.world),
      worker(start_worker(world)),
      on_device(setup.gpu >= 0),
      memory(on_device && world.all(worker.device_memory().has_value()) ? *worker.device_memory()
                                                                        : UCS_MEMORY_TYPE_HOST),
      shares_keys(worker.compares_keys() && *setup.options.shared_keys > 0),
      keys(shares_keys ? *setup.options.shared_keys : 0, compare_keys) {
  if (!on_device) return;
  group::all_or_none(world, "Context", [&] {
    const device::Path path =
        stages_on_host() ? device::Path{.may_be_rdma = false} : device_path(setup.adapters);
    flush = device::decide_flush(*setup.options.flush, device::properties(setup.gpu), path).method;
  });
}

void keep_forever(std::shared_ptr<const void> memory) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): ending is safer than freeing it.
  static auto* const kept = new std::vector<std::shared_ptr<const void>>;
  const std::lock_guard lock(worker_mutex());
  kept->push_back(std::move(memory));
}

}  // namespace gridloom::transport::ucx
