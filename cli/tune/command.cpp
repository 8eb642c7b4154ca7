#include "tune/command.hpp"

#include <algorithm>
#include <charconv>

#include "factors.hpp"
#include "geometry/placement.hpp"
#include "tune/fft.hpp"
#include "tune/ranking.hpp"
#include "tune/space.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

std::vector<int> parse_factors(const char* flag, const std::string& text) {
  std::vector<int> factors = factors_of(text);
  if (factors.empty() || factors.size() > max_axes) {
    refuse("{} {} is not valid: give up to {} positive numbers, as in 8x4", flag, text, max_axes);
  }
  return factors;
}

double parse_weight(std::string_view item) {
  const std::size_t colon = item.find(':');
  if (colon == std::string_view::npos) return 1;
  double weight = 0;
  const auto [end, error] = std::from_chars(item.begin() + colon + 1, item.end(), weight);
  if (error != std::errc() || end != item.end()) {
    refuse("--work {} is not valid: a weight is a number, as in halo:4", item);
  }
  return weight;
}

std::vector<Work> work_of(const TuneCommand& command, int axes) {
  const bool in_place = command.buffers == "in-place";
  const bool own_memory = command.buffers == "own";
  const auto storage = [&](int axis) {
    Order order = geometry::natural_order(axes);
    if (command.order != "natural") std::rotate(order.begin(), order.begin() + axis, order.end());
    return LayoutOptions{order};
  };

  std::vector<Work> work;
  for (const std::string& item : command.work) {
    const std::string kind = item.substr(0, item.find(':'));
    const double weight = parse_weight(item);
    const auto transpose = [&](int from, int to) {
      work.emplace_back(TransposeWork{from, to, storage(from), storage(to), command.element_bytes,
                                      command.fields, in_place, own_memory, weight});
    };
    if (kind == "transpose") {
      for (int axis = 1; axis < axes; ++axis) transpose(axis - 1, axis);
      for (int axis = axes - 1; axis > 0; --axis) transpose(axis, axis - 1);
    } else if (kind == "halo") {
      work.emplace_back(HaloWork{
          .storage = {.halo = Extents::filled(axes, command.width)},
          .options = {.periodic = AxisList<bool>::filled(axes, true), .fields = command.fields},
          .element_bytes = command.element_bytes,
          .own_memory = own_memory,
          .weight = weight});
    } else if (kind == "fft" || kind == "complex-fft") {
      FftWork& fft = std::get<FftWork>(work.emplace_back(make_fft_work()));
      fft.real_bytes = command.single ? 4 : 8;
      fft.is_field_complex = kind != "fft";
      fft.in_place = in_place;
      fft.own_memory = own_memory;
      fft.weight = weight;
    } else {
      refuse("--work {} is not valid; the kinds are transpose, halo, fft and complex-fft", item);
    }
  }
  return work;
}

}  // namespace

void run_tuner(const TuneCommand& command) {
  const std::vector<int> n = parse_factors("--size", command.size);
  const Extents extents = n.size() == 1 ? Extents::filled(3, n[0]) : Extents(n);
  const std::vector<Work> work = work_of(command, extents.size());
  TuneOptions options = command.tuning;
  for (const std::string& grid : command.grids) {
    if (grid != "auto") options.grids.emplace_back(parse_factors("--grid", grid));
  }
  if (options.context.memory == Memory::device) select_gpu();

  Findings findings{extents, options.context.memory, survey_machine(options.context.memory)};
  int measurements = 0;
  options.progress = [&](const Candidate& candidate) {
    if (!world::is_root()) return;
    fmt::print(stderr, "[{}] {}: {}\n", ++measurements, tuning::name_of(candidate),
               fate_of(candidate));
  };
  if (options.exhaustive) {
    TuneOptions usual = options;
    usual.exhaustive = false;
    usual.file = "";
    findings.search = tune(MPI_COMM_WORLD, extents, work, usual);
  }
  findings.tuning = tune(MPI_COMM_WORLD, extents, work, options);
  if (world::is_root()) fmt::print("{}", command.json ? as_json(findings) : as_table(findings));
}

}  // namespace gridloom::cli
