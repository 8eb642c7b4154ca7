#include "transport/nvshmem/environment.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>

#include <gridloom/parse.hpp>

#include "support/integer.hpp"

namespace gridloom::transport::nvshmem {
namespace {

std::string lower_case(const char* variable, const char* fallback = "") {
  const char* value = std::getenv(variable);
  std::string text = value != nullptr ? value : fallback;
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

bool is_on(const char* variable) { return lower_case(variable, "0").find_first_of("0nf") != 0; }

std::int64_t bytes_or(const char* variable, std::int64_t fallback) {
  const char* text = std::getenv(variable);
  return text != nullptr ? detail::parse_bytes(variable, text, {1, gib * gib}) : fallback;
}

/// Later versions also take settings from files.
bool has_settings_file() {
  std::error_code unreadable;
  const auto exists = [&](const auto& path) { return std::filesystem::exists(path, unreadable); };
  return std::getenv("NVSHMEM_CONF_FILE") != nullptr || exists("/etc/nvshmem.conf") ||
         exists(".nvshmem.conf");
}

Promises promises_of(const std::string& transport, Version version) {
  // Later versions can spread puts over several adapters.
  constexpr Version last_with_one_queue_pair{3, 4, 5};
  const bool gpu_drives_adapter =
      is_on("NVSHMEM_IB_ENABLE_IBGDA") || is_on("NVSHMEM_GPUNETIO_ENABLE_GDAKI");
  const bool is_ibrc = transport == "ibrc" && !gpu_drives_adapter;
  return {.orders_posts = is_ibrc && version <= last_with_one_queue_pair &&
                          lower_case("NVSHMEM_IB_NUM_RC_PER_DEVICE", "1") == "1",
          .quiet_lands = transport != "libfabric",
          .flushes = is_ibrc && !is_on("NVSHMEM_BYPASS_FLUSH")};
}

}  // namespace

Environment read_environment(Version version) {
  const std::string transport = lower_case("NVSHMEM_REMOTE_TRANSPORT", "ibrc");
  const bool is_unknown = has_settings_file();
  return {.remote_transport = is_unknown ? "unknown" : transport,
          .promises = is_unknown ? Promises{} : promises_of(transport, version),
          .heap_is_fixed = !is_unknown && is_on("NVSHMEM_DISABLE_CUDA_VMM"),
          .granule_bytes = is_unknown ? 2 * gib : bytes_or("NVSHMEM_CUMEM_GRANULARITY", 512 * mib),
          .most_heap_bytes = bytes_or("NVSHMEM_MAX_MEMORY_PER_GPU", 128 * gib)};
}

}  // namespace gridloom::transport::nvshmem
