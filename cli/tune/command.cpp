#include "tune/command.hpp"

#include <algorithm>

#include "geometry/placement.hpp"
#include "shapes.hpp"
#include "tune/ranking.hpp"
#include "tune/space.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

constexpr std::string_view kinds[] = {"transpose", "halo", "fft", "complex-fft"};

double parse_weight(std::string_view item) {
  const std::size_t colon = item.find(':');
  if (colon == std::string_view::npos) return 1;
  return detail::parse_real("the weight in --work", item.substr(colon + 1));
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
    const std::string_view kind =
        kinds[detail::parse_choice("--work", item.substr(0, item.find(':')), kinds)];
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
    } else {
      FftWork& fft = std::get<FftWork>(work.emplace_back(FftWork{}));
      fft.real_bytes = command.single ? 4 : 8;
      fft.is_field_complex = kind != "fft";
      fft.in_place = in_place;
      fft.own_memory = own_memory;
      fft.weight = weight;
    }
  }
  return work;
}

}  // namespace

void run_tuner(const TuneCommand& command) {
  const Extents extents = parse_size(command.size);
  const std::vector<Work> work = work_of(command, extents.size());
  TuneOptions options = command.tuning;
  for (const std::string& text : command.grids) {
    if (const AxisList<int> grid = parse_grid(text); !grid.empty()) options.grids.push_back(grid);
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
