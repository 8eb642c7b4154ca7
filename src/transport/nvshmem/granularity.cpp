#include "transport/nvshmem/granularity.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <string_view>

namespace gridloom::transport::nvshmem {
namespace {

constexpr const char* variable = "NVSHMEM_CUMEM_GRANULARITY";
constexpr std::int64_t safe_bytes = std::int64_t{1} << 31;
constexpr Version last_faulty{3, 2, 5};
constexpr Version first_known_safe{3, 3, 24};

/// Reads a size as NVSHMEM does: a number, and perhaps K, M, G or T. Anything else gives 0.
double bytes_in(const char* setting) {
  char* unit = nullptr;
  const double number = std::strtod(setting, &unit);
  if (*unit == '\0') return number;
  const std::size_t power = std::string_view("KMGT").find(static_cast<char>(std::toupper(*unit)));
  return power == std::string_view::npos ? 0 : number * std::pow(1024.0, power + 1);
}

}  // namespace

Protection protection_for(Version version, bool already_initialized, const char* setting) {
  if (version > last_faulty || (setting != nullptr && bytes_in(setting) >= safe_bytes)) return {};

  std::string action;
  if (already_initialized) {
    action = fmt::format(
        "It is already initialised, so it is too late to prevent that: set {}={} "
        "before the program starts",
        variable, safe_bytes);
  } else {
    action = fmt::format("To prevent that, {} is now {}", variable, safe_bytes);
    if (setting != nullptr) action += fmt::format(", which overrides your value of {}", setting);
  }
  return {.raise = !already_initialized,
          .notice = fmt::format("NVSHMEM {} can crash when it signals over a network. {}. That "
                                "costs up to 2 GiB more GPU memory on each rank; NVSHMEM {} and "
                                "later do not need it.",
                                to_string(version), action, to_string(first_known_safe))};
}

void protect_old_version(Version version, bool already_initialized, bool speaks) {
  static std::once_flag once;
  std::call_once(once, [&] {
    const auto [raise, notice] =
        protection_for(version, already_initialized, std::getenv(variable));
    if (raise) setenv(variable, std::to_string(safe_bytes).c_str(), 1);
    if (speaks && !notice.empty()) fmt::print(stderr, "gridloom: {}\n", notice);
  });
}

}  // namespace gridloom::transport::nvshmem
