#include "transport/ucx/worker.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "device/runtime.hpp"
#include "support/fail.hpp"
#include "transport/ucx/notes.hpp"

namespace gridloom::transport::ucx {
namespace {

using Config = std::shared_ptr<ucp_config_t>;

/// Gives some of UCX's variables a value while it lives, unless the user has chosen any of them. It
/// goes through the environment because ucp_config_modify warns about those that are not in use.
class Defaults {
 public:
  Defaults(std::vector<const char*> names, const char* value) : names_(std::move(names)) {
    if (std::any_of(names_.begin(), names_.end(), std::getenv)) names_.clear();
    for (const char* name : names_) setenv(name, value, 0);
  }
  Defaults(const Defaults&) = delete;
  Defaults& operator=(const Defaults&) = delete;
  ~Defaults() {
    for (const char* name : names_) unsetenv(name);
  }

 private:
  std::vector<const char*> names_;
};

Config read_config() {
  ucp_config_t* config = nullptr;
  check(api().config_read(nullptr, nullptr, &config), "ucp_config_read");
  return {config, api().config_release};
}

/// Under the old protocols a key caches lanes of the endpoint that unpacked it.
bool uses_new_protocols(const Config& config) {
  char* text = nullptr;
  std::size_t length = 0;
  std::FILE* stream = open_memstream(&text, &length);
  if (stream == nullptr) fail_with_errno("reading UCX's settings");
  api().config_print(config.get(), stream, "", UCS_CONFIG_PRINT_CONFIG);
  std::fclose(stream);
  const std::shared_ptr<char> owner(text, std::free);
  return std::strstr(text, "UCX_PROTO_ENABLE=n") == nullptr;
}

ucp_context_h make_context(const Config& config) {
  ucp_params_t params{};
  params.field_mask = UCP_PARAM_FIELD_FEATURES;
  params.features = UCP_FEATURE_RMA | UCP_FEATURE_AM;
  ucp_context_h context = nullptr;
  check(api().init_version(1, oldest_minor_version, &params, config.get(), &context), "ucp_init");
  return context;
}

std::optional<ucs_memory_type_t> writable_device_memory(ucp_context_h context) {
  const std::string runtime = device::built_with();
  if (!runtime.starts_with("CUDA") && !runtime.starts_with("HIP")) return std::nullopt;
  const auto type = runtime.starts_with("HIP") ? UCS_MEMORY_TYPE_ROCM : UCS_MEMORY_TYPE_CUDA;
  ucp_context_attr_t facts{};
  facts.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES;
  check(api().context_query(context, &facts), "ucp_context_query");
  return (facts.memory_types >> type & 1) != 0 ? std::optional(type) : std::nullopt;
}

std::string address_of(ucp_worker_h worker) {
  ucp_address_t* native = nullptr;
  std::size_t length = 0;
  check(api().worker_get_address(worker, &native, &length), "ucp_worker_get_address");
  std::random_device source;
  const std::uint64_t process = std::uniform_int_distribution<std::uint64_t>()(source);
  std::string address(reinterpret_cast<const char*>(&process), sizeof process);
  address.append(reinterpret_cast<const char*>(native), length);
  api().worker_release_address(worker, native);
  return address;
}

}  // namespace

Worker& Worker::instance() {
  static auto* const only = new Worker;
  return *only;
}

Worker::Worker() {
  // Over TCP a put is cut into segments, each acknowledged, and UCX's 8 KiB are too small.
  const Defaults segments({"UCX_TCP_TX_SEG_SIZE", "UCX_TCP_RX_SEG_SIZE"}, "256K");
  // Finding a whole allocation goes through the cache of memory types, which MPI may have left on.
  const Defaults registration({"UCX_MEMTYPE_REG_WHOLE_ALLOC_TYPES"}, "");
  const Config config = read_config();
  compares_keys_ = api().rkey_compare != nullptr && uses_new_protocols(config);
  context_ = make_context(config);
  device_memory_ = writable_device_memory(context_);
  const char* caching = std::getenv("UCX_RCACHE_ENABLE");
  caches_registrations_ = caching == nullptr || std::strcmp(caching, "n") != 0;

  ucp_worker_params_t params{};
  params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
  params.thread_mode = UCS_THREAD_MODE_SERIALIZED;
  check(api().worker_create(context_, &params, &handle_), "ucp_worker_create");
  NoteQueue::attach_to(handle_);
  address_ = address_of(handle_);
}

Worker::~Worker() {
  api().worker_destroy(handle_);
  api().cleanup(context_);
}

const Endpoint& Worker::endpoint(const std::string& address) {
  std::uint64_t process = 0;
  std::memcpy(&process, address.data(), sizeof process);
  const std::lock_guard lock(worker_mutex());
  if (const auto known = endpoints_.find(process); known != endpoints_.end()) return *known->second;

  auto endpoint = std::make_unique<Endpoint>();
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER;
  params.address = reinterpret_cast<const ucp_address_t*>(address.data() + sizeof process);
  params.err_mode = UCP_ERR_HANDLING_MODE_PEER;  // Otherwise a dead peer may end this process.
  params.err_handler.arg = endpoint.get();
  params.err_handler.cb = [](void* failed, ucp_ep_h /*handle*/, ucs_status_t status) {
    static_cast<Endpoint*>(failed)->status = status;
  };
  check(api().ep_create(handle_, &params, &endpoint->handle), "ucp_ep_create");
  return *(endpoints_[process] = std::move(endpoint));
}

std::size_t Worker::endpoints() const {
  const std::lock_guard lock(worker_mutex());
  return endpoints_.size();
}

void Worker::progress() noexcept {
  constexpr int most_steps = 64;  // Steady traffic must not keep the caller from its own work.
  const std::lock_guard lock(worker_mutex());
  for (int step = 0; step < most_steps && api().worker_progress(handle_) != 0; ++step) {
  }
}

}  // namespace gridloom::transport::ucx
