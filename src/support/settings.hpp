// The settings of a context: each is an option, an environment variable and a default.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <gridloom/options.hpp>

namespace gridloom {

struct Setting {
  const char* variable;
  const char* option;
  const char* values;
  const char* fallback;
  const char* meaning;
  /// Whether all ranks must have the same value.
  bool collective;
  /// Stores the value that `text` spells, or fails with an error about `name`.
  void (*read)(std::string_view name, std::string_view text, ContextOptions& options);
  /// Spells the value, or returns nothing if the option is left out.
  std::string (*write)(const ContextOptions& options);
};

std::span<const Setting> settings();

/// Checks `given`, and fills in what it leaves out from the environment.
ContextOptions with_environment(const ContextOptions& given);
/// The same, and then from the defaults.
ContextOptions resolve(const ContextOptions& given);

/// Prints a line for each GRIDLOOM_ variable that nothing reads, at this process's first call.
void warn_of_unknown_variables();

/// How much of a GPU MPS lets this process use.
double mps_percentage();

std::string to_string(Memory memory);
std::string to_string(Transport transport);
std::string to_string(Sync sync);
std::string to_string(MpiBuffers buffers);

/// The error lists the valid values.
Transport parse_transport(std::string_view text);
Sync parse_sync(std::string_view text);

}  // namespace gridloom
