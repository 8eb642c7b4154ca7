#include "bench/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "shapes.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "tune/space.hpp"

namespace gridloom::cli {
namespace {

Extents checked_size(const std::string& text) {
  constexpr double most_cells = 1e15;  // Keeps every count of bytes within 64 bits.
  const Extents n = parse_size(text);
  if (n.size() != 3) refuse("--size {} is not valid: give N or NXxNYxNZ", text);
  if (1.0 * n[0] * n[1] * n[2] > most_cells) refuse("--size {} has more than 10^15 cells", text);
  return n;
}

AxisList<int> checked_grid(const std::string& text, int ranks) {
  const AxisList<int> grid = parse_grid(text);
  if (grid.empty()) return grid;
  if (grid.size() != 2) refuse("--grid {} is not valid: give PxQ or auto", text);
  if (const std::int64_t needed = std::int64_t{grid[0]} * grid[1]; needed != ranks) {
    refuse("--grid {} needs {} ranks, but the job has {}", text, needed, ranks);
  }
  return grid;
}

PencilOrder parse_order(const std::string& text) {
  return text == "natural" ? PencilOrder::natural : PencilOrder::contiguous;
}

Buffers parse_buffers(const std::string& text) {
  if (text == "array") return Buffers::array;
  return text == "own" ? Buffers::own : Buffers::in_place;
}

constexpr std::array halo_variant_names{"plain", "sum", "unlike", "walls"};

void set_halo_variant(Case& which, const std::string& name) {
  which.halo_variant = static_cast<HaloVariant>(std::ranges::find(halo_variant_names, name) -
                                                halo_variant_names.begin());
  if (which.halo_variant == HaloVariant::plain) return;
  if (which.element_bytes != 4 && which.element_bytes != 8) {
    refuse("--variant {} computes in float or double, so it needs --element-bytes 4 or 8", name);
  }
  if (which.halo_variant != HaloVariant::sum) which.fields = 5;
}

void set_fft_type(Case& which, const std::string& name) {
  which.fft_type = {name, name == "float32" || name == "complex64" ? 4 : 8, name[0] == 'c'};
  which.element_bytes = which.fft_type.real_bytes * (which.fft_type.is_complex ? 2 : 1);
}

FftStrategy parse_strategy(const std::string& text) {
  if (text == "auto") return FftStrategy::automatic;
  return text == "fused" ? FftStrategy::fused : FftStrategy::staged;
}

constexpr std::array multiplier_names{"none", "array", "poisson", "tridiagonal"};

void set_multiplier(Case& which, const std::string& name) {
  which.multiplier = static_cast<BenchMultiplier>(std::ranges::find(multiplier_names, name) -
                                                  multiplier_names.begin());
  if (which.multiplier != BenchMultiplier::none && which.forward_only) {
    refuse("--multiplier {} goes forward and back, so it cannot have --direction forward", name);
  }
  if (which.multiplier == BenchMultiplier::tridiagonal && !which.skips_last_axis) {
    refuse("--multiplier tridiagonal solves along z, so it needs --axes xy");
  }
}

void set_fft_variant(Case& which, const std::string& name) {
  which.is_adjoint = name == "adjoint";
  if (which.is_adjoint && which.multiplier != BenchMultiplier::none) {
    refuse("--variant adjoint is of the transforms, so it cannot have --multiplier {}",
           to_string(which.multiplier));
  }
}

void set_modes(Case& which, const std::string& text) {
  which.modes = text == "all" ? which.size : parse_size(text);
  if (which.modes.size() != 3) refuse("--modes {} is not valid: give N, NXxNYxNZ or all", text);
}

std::string describe_fft(const Case& which) {
  return fmt::format(
      "{}, {}{}{}{}, strategy {}", which.fft_type.name, which.is_adjoint ? "the adjoint of " : "",
      which.multiplier != BenchMultiplier::none ? "convolve with " + to_string(which.multiplier)
      : which.forward_only                      ? "forward"
                                                : "forward and back",
      which.skips_last_axis ? " over x and y" : "",
      which.modes == which.size ? "" : fmt::format(", {} modes", fmt::join(which.modes, "x")),
      tuning::name_of(which.strategy));
}

std::string describe_work(const Case& which, Operation operation) {
  if (operation == Operation::fft) return describe_fft(which);
  if (operation == Operation::reduce) {
    return fmt::format("doubles over {}, width {}", which.summed_axes, which.width);
  }
  const std::string shape = operation == Operation::transpose
                                ? to_string(which.order) + " order"
                                : fmt::format("width {}, {} field{}", which.width, which.fields,
                                              which.fields == 1 ? "" : "s");
  const bool is_plain = which.halo_variant == HaloVariant::plain;
  return fmt::format("{}-byte elements, {}{}", which.element_bytes, shape,
                     is_plain ? "" : ", variant " + to_string(which.halo_variant));
}

/// Replaces each case by one for each of `values`, if there are any.
template <class T, class Assign>
void vary(std::vector<Case>& cases, const std::vector<T>& values, Assign assign) {
  if (values.empty()) return;
  std::vector<Case> varied;
  for (const Case& which : cases) {
    for (const T& value : values) assign(varied.emplace_back(which), value);
  }
  cases = std::move(varied);
}

}  // namespace

std::vector<Case> cases_of(const BenchOptions& options, int ranks) {
  const Sweep& sweep = options.sweep;
  std::vector<Case> cases(1);
  cases[0].context.memory = options.memory;
  vary(cases, sweep.sizes, [](Case& c, auto& text) { c.size = checked_size(text); });
  vary(cases, sweep.grids, [&](Case& c, auto& text) { c.grid = checked_grid(text, ranks); });
  vary(cases, sweep.orders, [](Case& c, auto& text) { c.order = parse_order(text); });
  vary(cases, sweep.element_bytes, [](Case& c, int bytes) { c.element_bytes = bytes; });
  vary(cases, sweep.buffers, [](Case& c, auto& text) { c.buffers = parse_buffers(text); });
  vary(cases, options.operation == Operation::reduce ? sweep.summed_widths : sweep.widths,
       [](Case& c, int width) { c.width = width; });
  vary(cases, sweep.fields, [](Case& c, int fields) { c.fields = fields; });
  vary(cases, sweep.halo_variants, set_halo_variant);
  if (options.operation == Operation::fft) vary(cases, sweep.fft_types, set_fft_type);
  vary(cases, sweep.strategies, [](Case& c, auto& text) { c.strategy = parse_strategy(text); });
  vary(cases, sweep.directions, [](Case& c, auto& text) { c.forward_only = text == "forward"; });
  vary(cases, sweep.modes, set_modes);
  vary(cases, sweep.fft_axes, [](Case& c, auto& text) { c.skips_last_axis = text == "xy"; });
  vary(cases, sweep.multipliers, set_multiplier);
  vary(cases, sweep.fft_variants, set_fft_variant);
  vary(cases, sweep.summed_axes, [](Case& c, auto& text) { c.summed_axes = text; });
  vary(cases, sweep.delays, [](Case& c, int delay) { c.delay_microseconds = delay; });
  vary(cases, sweep.syncs, [](Case& c, auto& text) { c.context.sync = parse_sync(text); });
  vary(cases, sweep.transports,
       [](Case& c, auto& text) { c.context.transport = parse_transport(text); });
  vary(cases, sweep.ranks_per_node, [](Case& c, int count) { c.context.ranks_per_node = count; });
  vary(cases, sweep.chunk_bytes, [](Case& c, auto bytes) { c.context.chunk_bytes = bytes; });
  vary(cases, sweep.threads, [](Case& c, int count) { c.context.threads = count; });
  for (Case& which : cases) which.context = resolve(which.context);
  return cases;
}

std::string to_string(Operation operation) {
  return std::array{"transpose", "halo", "fft", "reduce"}[static_cast<int>(operation)];
}

std::string to_string(PencilOrder order) {
  return order == PencilOrder::natural ? "natural" : "contiguous";
}

std::string to_string(HaloVariant variant) {
  return halo_variant_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(Buffers buffers) {
  if (buffers == Buffers::array) return "array";
  return buffers == Buffers::own ? "own" : "in-place";
}

std::string to_string(BenchMultiplier multiplier) {
  return multiplier_names.at(static_cast<std::size_t>(multiplier));
}

std::string describe(const Case& which, Operation operation) {
  const std::string grid =
      which.grid.empty() ? "auto" : fmt::format("{}", fmt::join(which.grid, "x"));
  const std::string delay = which.delay_microseconds == 0
                                ? ""
                                : fmt::format(", last rank {} us late", which.delay_microseconds);
  return fmt::format("{}, grid {}, {}, {} buffers{}", fmt::join(which.size, "x"), grid,
                     describe_work(which, operation), to_string(which.buffers), delay);
}

}  // namespace gridloom::cli
