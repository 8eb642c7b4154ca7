#include "tuning.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "../common/environment.hpp"
#include "grid.hpp"

namespace gridloom::cudecomp {
namespace {

struct Range {
  int least = 1;
  int most = 0;

  [[nodiscard]] bool holds(int value) const { return least <= value && value <= most; }
};

Range range_from(const char* name, int ranks) {
  if (!is_set(name)) return {1, ranks};
  const std::vector<std::string_view> ends = items_of(variable(name));
  if (ends.size() != 2) refuse("{} = {} must be min,max", name, variable(name));
  const Range range{static_cast<int>(detail::parse_integer(name, ends[0])),
                    static_cast<int>(detail::parse_integer(name, ends[1]))};
  if (range.least > range.most) refuse("{} = {} has min above max", name, variable(name));
  return range;
}

std::vector<AxisList<int>> candidate_grids(const Config& config, bool may_be_uneven, int ranks) {
  if (config.pdims[0] != 0) return {AxisList<int>(config.pdims)};
  const Range row_range = range_from("CUDECOMP_AUTOTUNE_P_ROW_RANGE", ranks);
  const Range column_range = range_from("CUDECOMP_AUTOTUNE_P_COL_RANGE", ranks);
  const auto [x, y, z] = split_extents(config);
  const auto splits = [&](int extent, int parts) {
    return may_be_uneven ? parts <= extent : extent % parts == 0;
  };

  std::vector<AxisList<int>> grids;
  for (int rows = 1; rows <= ranks; ++rows) {
    const int columns = ranks / rows;
    if (rows * columns == ranks && row_range.holds(rows) && column_range.holds(columns) &&
        splits(x, rows) && splits(y, rows) && splits(y, columns) && splits(z, columns)) {
      grids.push_back({rows, columns});
    }
  }
  if (grids.empty()) {
    throw Error(ErrorKind::unsupported,
                fmt::format("no process grid of {} to {} rows and {} to {} columns splits {} {}",
                            row_range.least, row_range.most, column_range.least, column_range.most,
                            listed(split_extents(config)),
                            may_be_uneven ? "with no pencil empty" : "evenly"));
  }
  return grids;
}

Backend fixed_backend(const char* name, Backends all, int value) {
  const Backend* backend = find(all, value);
  if (backend == nullptr) refuse("{} = {} is not a backend, and is not being tuned", name, value);
  return *backend;
}

/// `list` is the variable that narrows them down.
std::vector<Backend> candidate_backends(Backends all, const AutotuneOptions& options,
                                        const char* list) {
  const std::string_view text = variable(list);
  const bool excludes = text.empty() || text.starts_with('^');
  std::vector<std::string_view> suffixes;
  for (const Backend& backend : all) suffixes.push_back(backend.suffix);
  std::vector<std::string_view> named;
  for (const std::string_view word : items_of(text.substr(text.starts_with('^') ? 1 : 0))) {
    named.push_back(suffixes.at(detail::parse_choice(list, word, suffixes)));
  }

  std::vector<Backend> backends;
  for (const Backend& backend : all) {
    const Transport transport = backend.protocol.transport;
    const bool disabled = (transport == Transport::mpi && options.disable_mpi_backends) ||
                          (transport == Transport::nccl && options.disable_nccl_backends) ||
                          (transport == Transport::nvshmem && options.disable_nvshmem_backends);
    const bool is_named = std::ranges::count(named, backend.suffix) > 0;
    if (!disabled && is_named != excludes) backends.push_back(backend);
  }
  if (backends.empty()) refuse("the options and {} = \"{}\" leave no backend to try", list, text);
  return backends;
}

Contest transpose_contest(const Config& config, const AutotuneOptions& options) {
  Contest contest;
  contest.backends =
      options.autotune_transpose_backend
          ? candidate_backends(transpose_backends, options, "CUDECOMP_AUTOTUNE_TRANSPOSE_BACKENDS")
          : std::vector{fixed_backend("transpose_comm_backend", transpose_backends,
                                      config.transpose_comm_backend)};
  for (int i = 0; i < std::ssize(transposes); ++i) {
    const auto [from, to] = transposes[i];
    const double weight = options.transpose_op_weights[i];
    if (!std::isfinite(weight) || weight < 0) {
      refuse("transpose_op_weights holds {}, which is negative or not finite", weight);
    }
    const Margins input{
        widths("transpose_input_halo_extents", options.transpose_input_halo_extents[i]),
        widths("transpose_input_padding", options.transpose_input_padding[i])};
    const Margins output{
        widths("transpose_output_halo_extents", options.transpose_output_halo_extents[i]),
        widths("transpose_output_padding", options.transpose_output_padding[i])};
    if (weight == 0) continue;
    contest.work.emplace_back(TransposeWork{.from = from,
                                            .to = to,
                                            .from_storage = layout_options(config, from, input),
                                            .to_storage = layout_options(config, to, output),
                                            .element_bytes = element_bytes(options.dtype),
                                            .in_place = options.transpose_use_inplace_buffers[i],
                                            .own_memory = true,
                                            .weight = weight});
  }
  return contest;
}

Contest halo_contest(const Config& config, const AutotuneOptions& options) {
  Contest contest;
  contest.backends =
      options.autotune_halo_backend
          ? candidate_backends(halo_backends, options, "CUDECOMP_AUTOTUNE_HALO_BACKENDS")
          : std::vector{
                fixed_backend("halo_comm_backend", halo_backends, config.halo_comm_backend)};
  const int axis = checked_axis("halo_axis", options.halo_axis);
  const Margins margins{widths("halo_extents", options.halo_extents),
                        widths("halo_padding", options.halo_padding)};
  HaloWork work;
  work.axis = axis;
  work.storage = layout_options(config, axis, margins);
  work.options.periodic = options.halo_periods;
  work.options.span_ghosts = true;
  work.element_bytes = element_bytes(options.dtype);
  work.own_memory = true;
  for (int dim = 0; dim < 3; ++dim) {
    if (margins.halo[dim] == 0) continue;
    work.options.axes = {dim};
    contest.work.emplace_back(work);
  }
  return contest;
}

/// Returns the winning backend, and leaves only the winning grid. Backends that come to the same
/// protocol here are timed once, and the first of them wins.
int decide(Team& team, const Config& config, const Contest& contest, TuneOptions options,
           std::vector<AxisList<int>>& grids) {
  std::vector<int> entrants;
  for (const Backend& backend : contest.backends) {
    const Protocol protocol = team.venue(backend.protocol).protocol();
    if (std::ranges::count(options.protocols, protocol) > 0) continue;
    options.protocols.push_back(protocol);
    entrants.push_back(backend.value);
  }
  const auto [x, y, z] = config.gdims;
  const bool fits_no_machine = static_cast<double>(x) * y * z > 0x1p56;
  if (contest.work.empty() || fits_no_machine || entrants.size() * grids.size() == 1) {
    grids = {grids[(grids.size() - 1) / 2]};  // Of all the grids, the middle one is the squarest.
    return entrants.front();
  }

  options.grids = grids;
  options.context.memory = team.home().memory();
  options.context.timeout = team.home().options().timeout;
  options.context.chunk_bytes = team.home().options().chunk_bytes;  // A config cannot keep it.
  const Candidate best = tune(team.comm(), config.gdims, contest.work, options).candidates.front();
  grids = {best.ranks};
  return entrants.at(std::ranges::find(options.protocols, best.protocol) -
                     options.protocols.begin());
}

}  // namespace

Search prepare_search(const Config& config, const AutotuneOptions& options, int ranks) {
  if (options.n_warmup_trials < 0 || options.n_trials < 1) {
    refuse("n_warmup_trials = {} must be at least 0, and n_trials = {} at least 1",
           options.n_warmup_trials, options.n_trials);
  }
  if (!std::isfinite(options.skip_threshold) || options.skip_threshold < 0) {
    refuse("skip_threshold = {} is negative or not finite", options.skip_threshold);
  }
  Search search{
      candidate_grids(config, options.allow_uneven_decompositions, ranks),
      transpose_contest(config, options),
      halo_contest(config, options),
      options.grid_mode == CUDECOMP_AUTOTUNE_GRID_HALO,
      {.warmups = options.n_warmup_trials, .trials = options.n_trials, .exhaustive = true}};
  if (search.halos_first) {
    std::swap(search.first, search.second);
  } else if (options.grid_mode != CUDECOMP_AUTOTUNE_GRID_TRANSPOSE) {
    refuse("grid_mode = {} is not a cudecompAutotuneGridMode_t",
           static_cast<int>(options.grid_mode));
  }
  search.trials.drop_ratio =
      options.skip_threshold > 0 ? std::max(1 / options.skip_threshold, 1.0) : 0;
  if (config.rank_order == CUDECOMP_RANK_ORDER_COL_MAJOR) {
    search.trials.pencils.rank_order = RankOrder::column_major;
  }
  return search;
}

Config tuned(Team& team, Config config, const Search& search) {
  std::vector<AxisList<int>> grids = search.grids;
  const int first = decide(team, config, search.first, search.trials, grids);
  const int second = decide(team, config, search.second, search.trials, grids);
  std::ranges::copy(grids.front(), config.pdims);
  config.transpose_comm_backend =
      static_cast<cudecompTransposeCommBackend_t>(search.halos_first ? second : first);
  config.halo_comm_backend =
      static_cast<cudecompHaloCommBackend_t>(search.halos_first ? first : second);
  return config;
}

}  // namespace gridloom::cudecomp
