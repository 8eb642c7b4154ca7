#include "info.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <vector>

#include <gridloom/context.hpp>

#include "api/inventory.hpp"
#include "json.hpp"
#include "support/settings.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

const char* status_of(const detail::Component& component) {
  if (!component.built) return "not built";
  return component.usable ? "usable" : "not usable";
}

void print_components(const std::vector<detail::Component>& components) {
  fmt::print("\nComponents\n");
  for (const detail::Component& component : components) {
    fmt::print("  {:<18} {:<11} {}\n", component.name, status_of(component), component.detail);
  }
}

void print_settings() {
  fmt::print("\nSettings\n");
  for (const Setting& setting : settings()) {
    if (const char* value = std::getenv(setting.variable)) {
      fmt::print("  {} = {} (the default is {})\n", setting.variable, value, setting.fallback);
    } else {
      fmt::print("  {} = {} (default)\n", setting.variable, setting.fallback);
    }
    fmt::print("      {}: {}\n", setting.meaning, setting.values);
  }
}

}  // namespace

void print_info(const InfoOptions& options) {
  const std::vector<detail::Component> components = detail::inventory();
  if (world::is_root() && options.json) {
    fmt::print("{}\n", info_as_json(components));
  } else if (world::is_root()) {
    fmt::print("gridloom {}\n", version());
    print_components(components);
    print_settings();
  }
  if (world::is_root()) warn_of_unknown_variables();
  // A variable that no context would accept is an error here too.
  resolve({});
}

}  // namespace gridloom::cli
