#include "support/settings.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom {
namespace {

constexpr std::array transport_names{"auto", "mpi", "ucx", "nvshmem", "nccl"};
constexpr std::array sync_names{"signal", "barrier"};
constexpr std::array flush_names{"auto", "always", "never"};
constexpr std::array mpi_buffer_names{"auto", "pinned", "device", "in_place"};
constexpr std::array switch_names{"0", "1", "off", "on", "no", "yes", "false", "true"};

std::string normalized(std::string_view text) {
  const auto blank = [](char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  std::string lower;
  for (const char c : text) lower += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

template <class Enum, std::size_t N>
std::string name_of(Enum value, const std::array<const char*, N>& names) {
  const auto index = static_cast<std::size_t>(value);
  return index < N ? names[index] : std::to_string(static_cast<int>(value));
}

/// An option that is one of `names`.
template <auto field, const auto& names>
struct Choice {
  static bool read(std::string_view text, ContextOptions& options) {
    using Enum = typename std::remove_reference_t<decltype(options.*field)>::value_type;
    const auto found = std::find(names.begin(), names.end(), text);
    if (found != names.end()) options.*field = static_cast<Enum>(found - names.begin());
    return found != names.end();
  }
  static std::string write(const ContextOptions& options) {
    return options.*field ? name_of(*(options.*field), names) : "";
  }
};

/// An option that is a number from `least` to `most`.
template <auto field, std::int64_t least, std::int64_t most>
struct Number {
  static bool read(std::string_view text, ContextOptions& options) {
    typename std::remove_reference_t<decltype(options.*field)>::value_type value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    options.*field = value;
    return error == std::errc() && end == text.end() && value >= least && value <= most;
  }
  static std::string write(const ContextOptions& options) {
    return options.*field ? fmt::format("{}", *(options.*field)) : "";
  }
};

/// An option that is on or off.
template <auto field>
struct Switch {
  static bool read(std::string_view text, ContextOptions& options) {
    const auto found = std::find(switch_names.begin(), switch_names.end(), text);
    options.*field = (found - switch_names.begin()) % 2 == 1;
    return found != switch_names.end();
  }
  static std::string write(const ContextOptions& options) {
    return options.*field ? name_of(*(options.*field), switch_names) : "";
  }
};

using TransportChoice = Choice<&ContextOptions::transport, transport_names>;
using SyncChoice = Choice<&ContextOptions::sync, sync_names>;
using FlushChoice = Choice<&ContextOptions::flush, flush_names>;
using MpiBufferChoice = Choice<&ContextOptions::mpi_buffers, mpi_buffer_names>;
using RanksPerNode = Number<&ContextOptions::ranks_per_node, 0, gib>;
using Timeout = Number<&ContextOptions::timeout, 0, 1'000'000'000>;
using Threads = Number<&ContextOptions::threads, 1, 256>;
using ChunkBytes = Number<&ContextOptions::chunk_bytes, 0, gib>;
using SharedKeys = Number<&ContextOptions::shared_keys, 0, gib>;
using Reporting = Switch<&ContextOptions::report>;
using HugePages = Switch<&ContextOptions::huge_pages>;

constexpr std::array table{
    Setting{"GRIDLOOM_TRANSPORT", "transport", "auto, mpi, ucx, nvshmem, nccl", "auto",
            "what carries the network route", true, TransportChoice::read, TransportChoice::write},
    Setting{"GRIDLOOM_SYNC", "sync", "signal, barrier", "signal",
            "how ranks learn that they may write, and that a write has landed", true,
            SyncChoice::read, SyncChoice::write},
    Setting{"GRIDLOOM_RANKS_PER_NODE", "ranks_per_node", "a count, or 0 for the real nodes", "0",
            "treat each run of that many ranks as a node", true, RanksPerNode::read,
            RanksPerNode::write},
    Setting{"GRIDLOOM_TIMEOUT", "timeout", "seconds up to 1e9, or 0 for no limit", "600",
            "the longest wait for a peer", false, Timeout::read, Timeout::write},
    Setting{"GRIDLOOM_THREADS", "threads", "1 to 256", "1",
            "threads that copy host memory on each rank", false, Threads::read, Threads::write},
    Setting{"GRIDLOOM_CHUNK_BYTES", "chunk_bytes",
            "bytes up to 1073741824, or 0 for the transport's choice", "0",
            "the largest message on the network route", true, ChunkBytes::read, ChunkBytes::write},
    Setting{"GRIDLOOM_FLUSH", "flush", "auto, always, never", "auto",
            "flush GPU memory after the network has written it", false, FlushChoice::read,
            FlushChoice::write},
    Setting{"GRIDLOOM_SHARED_KEYS", "shared_keys", "a count, or 0 to share none", "1024",
            "the most distinct remote keys that UCX peers share", true, SharedKeys::read,
            SharedKeys::write},
    Setting{"GRIDLOOM_REPORT", "report", "0, 1", "0",
            "each plan prints its calls and their times when it is destroyed", false,
            Reporting::read, Reporting::write},
    Setting{"GRIDLOOM_MPI_BUFFERS", "mpi_buffers", "auto, pinned, device, in_place", "auto",
            "which memory a device context hands to MPI", true, MpiBufferChoice::read,
            MpiBufferChoice::write},
    Setting{"GRIDLOOM_HUGE_PAGES", "huge_pages", "0, 1", "1",
            "back host arrays with huge pages, where the kernel can", false, HugePages::read,
            HugePages::write},
};

void assign(const Setting& setting, const char* name, std::string_view text,
            ContextOptions& options) {
  if (text.size() > longest_setting) {
    refuse("{} has {} characters, but the limit is {}", name, text.size(), longest_setting);
  }
  if (!setting.read(normalized(text), options)) {
    refuse("{} = \"{}\" is not valid; the valid values are: {}", name, text, setting.values);
  }
}

ContextOptions parse(const Setting& setting, std::string_view text) {
  ContextOptions options;
  assign(setting, setting.option, text, options);
  return options;
}

}  // namespace

std::span<const Setting> settings() { return table; }

ContextOptions with_environment(const ContextOptions& given) {
  if (given.memory != Memory::host && given.memory != Memory::device) {
    refuse("memory = {} is not valid; the valid values are: host, device",
           static_cast<int>(given.memory));
  }
  ContextOptions options = given;
  for (const Setting& setting : table) {
    const char* variable = std::getenv(setting.variable);
    if (const std::string option = setting.write(given); !option.empty()) {
      assign(setting, setting.option, option, options);
    } else if (variable != nullptr && !normalized(variable).empty()) {
      assign(setting, setting.variable, variable, options);
    }
  }
  return options;
}

ContextOptions resolve(const ContextOptions& given) {
  ContextOptions options = with_environment(given);
  for (const Setting& setting : table) {
    if (setting.write(options).empty()) assign(setting, setting.option, setting.fallback, options);
  }
  return options;
}

std::string to_string(Memory memory) { return memory == Memory::host ? "host" : "device"; }
std::string to_string(Transport transport) { return name_of(transport, transport_names); }
std::string to_string(Sync sync) { return name_of(sync, sync_names); }

Transport parse_transport(std::string_view text) { return *parse(table[0], text).transport; }
Sync parse_sync(std::string_view text) { return *parse(table[1], text).sync; }

}  // namespace gridloom
