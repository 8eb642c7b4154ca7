#include "transport/adapters.hpp"

#include <algorithm>
#include <string>

namespace gridloom::transport {

Adapters list_adapters(const std::filesystem::path& root) {
  const auto lists = [&](const char* folder, const char* part) {
    std::error_code absent;
    const std::filesystem::directory_iterator entries(root / folder, absent);
    return std::any_of(begin(entries), end(entries), [&](const auto& entry) {
      return entry.path().filename().string().find(part) != std::string::npos;
    });
  };
  // Data Direct is a PCI device of its own, whose driver has gone by both names.
  return {.verbs = lists("sys/class/infiniband", ""),
          .slingshot = lists("dev", "cxi"),
          .data_direct = lists("sys/bus/pci/drivers/mlx5_ib", ":") ||
                         lists("sys/bus/pci/drivers/mlx5_dd", ":")};
}

}  // namespace gridloom::transport
