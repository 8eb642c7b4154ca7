#include "support/settings.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <type_traits>

#include <gridloom/parse.hpp>

#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/typed_text.hpp"

namespace gridloom {
namespace {

using namespace std::string_view_literals;

constexpr std::array memory_names{"host"sv, "device"sv};
constexpr std::array transport_names{"auto"sv, "mpi"sv, "ucx"sv, "nvshmem"sv, "nccl"sv};
constexpr std::array sync_names{"signal"sv, "barrier"sv};
constexpr std::array flush_names{"auto"sv, "always"sv, "never"sv};
constexpr std::array mpi_buffer_names{"auto"sv, "pinned"sv, "device"sv, "in_place"sv};

template <class Enum>
std::string name_of(Enum value, std::span<const std::string_view> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? std::string(names[index]) : std::to_string(static_cast<int>(value));
}

template <auto field>
using ValueOf = typename std::remove_reference_t<decltype(ContextOptions{}.*field)>::value_type;

/// An option that is one of `names`.
template <auto field, const auto& names>
struct Choice {
  static void read(std::string_view name, std::string_view text, ContextOptions& options) {
    options.*field = static_cast<ValueOf<field>>(detail::parse_choice(name, text, names));
  }
  static std::string write(const ContextOptions& options) {
    return options.*field ? name_of(*(options.*field), names) : "";
  }
};

/// An option that is the number which `parse` gives.
template <auto field, auto parse>
struct Number {
  static void read(std::string_view name, std::string_view text, ContextOptions& options) {
    options.*field = static_cast<ValueOf<field>>(parse(name, text));
  }
  static std::string write(const ContextOptions& options) {
    return options.*field ? fmt::format("{}", +*(options.*field)) : "";
  }
};

template <std::int64_t least, std::int64_t most>
std::int64_t parse_count(std::string_view name, std::string_view text) {
  return detail::parse_integer(name, text, {least, most});
}

std::int64_t parse_chunk_bytes(std::string_view name, std::string_view text) {
  return detail::parse_bytes(name, text, {0, gib});
}

double parse_timeout(std::string_view name, std::string_view text) {
  const TypedText typed(name, text);
  for (const char* no_limit :
       {"none", "never", "off", "inf", "infinite", "infinity", "unlimited"}) {
    if (typed.plain() == no_limit) return 0;
  }
  const double seconds = detail::parse_time(name, text);
  if (seconds > 1e9) typed.refuse("it is too long");
  return seconds;
}

using TransportChoice = Choice<&ContextOptions::transport, transport_names>;
using SyncChoice = Choice<&ContextOptions::sync, sync_names>;
using FlushChoice = Choice<&ContextOptions::flush, flush_names>;
using MpiBufferChoice = Choice<&ContextOptions::mpi_buffers, mpi_buffer_names>;
using RanksPerNode = Number<&ContextOptions::ranks_per_node, parse_count<0, gib>>;
using Timeout = Number<&ContextOptions::timeout, parse_timeout>;
using Threads = Number<&ContextOptions::threads, parse_count<1, 256>>;
using ChunkBytes = Number<&ContextOptions::chunk_bytes, parse_chunk_bytes>;
using SharedKeys = Number<&ContextOptions::shared_keys, parse_count<0, gib>>;
using Reporting = Number<&ContextOptions::report, detail::parse_switch>;
using HugePages = Number<&ContextOptions::huge_pages, detail::parse_switch>;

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

/// The error lists the valid values.
void assign(const Setting& setting, std::string_view name, std::string_view text,
            ContextOptions& options) {
  try {
    setting.read(name, text, options);
  } catch (const Error& error) {
    if (std::string_view(error.what()).ends_with(setting.values)) throw;
    refuse("{}; the valid values are: {}", error.what(), setting.values);
  }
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
    } else if (variable != nullptr && !TypedText(setting.variable, variable).plain().empty()) {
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

void detail::set_option(ContextOptions& options, std::string_view name, std::string_view text) {
  if (name == "memory") {
    options.memory = static_cast<Memory>(parse_choice(name, text, memory_names));
    return;
  }
  const auto* const setting = std::ranges::find(table, name, &Setting::option);
  if (setting == table.end()) refuse("a context has no option {}", name);
  assign(*setting, name, text, options);
}

double mps_percentage() {
  const char* text = std::getenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE");
  const double percentage = text != nullptr ? std::strtod(text, nullptr) : 0;
  return percentage > 0 ? percentage : 100;
}

std::string to_string(Memory memory) { return name_of(memory, memory_names); }
std::string to_string(Transport transport) { return name_of(transport, transport_names); }
std::string to_string(Sync sync) { return name_of(sync, sync_names); }
std::string to_string(MpiBuffers buffers) { return name_of(buffers, mpi_buffer_names); }

Transport parse_transport(std::string_view text) {
  return static_cast<Transport>(detail::parse_choice("transport", text, transport_names));
}

Sync parse_sync(std::string_view text) {
  return static_cast<Sync>(detail::parse_choice("sync", text, sync_names));
}

}  // namespace gridloom
