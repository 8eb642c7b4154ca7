#include "configuration.hpp"

#include <algorithm>
#include <vector>

#include "../common/environment.hpp"
#include "grid.hpp"
#include "tuning.hpp"

namespace gridloom::cudecomp {
namespace {

template <class Struct>
void check_header(const char* name, const Struct& given, const Struct& defaults,
                  const char* setter) {
  if (given.struct_size != defaults.struct_size || given.magic != defaults.magic ||
      given.version != defaults.version) {
    refuse("{} has not been through {}", name, setter);
  }
}

/// In nvfortran `.true.` has all bits set, where C++ counts on a 1.
void normalise(std::span<bool> flags) {
  for (std::byte& flag : std::as_writable_bytes(flags)) flag = std::byte{flag != std::byte{0}};
}

AutotuneOptions normalised(AutotuneOptions options) {
  for (bool* flag : {&options.allow_uneven_decompositions, &options.disable_mpi_backends,
                     &options.disable_nccl_backends, &options.disable_nvshmem_backends,
                     &options.autotune_transpose_backend, &options.autotune_halo_backend}) {
    normalise({flag, 1});
  }
  normalise(options.transpose_use_inplace_buffers);
  normalise(options.halo_periods);
  return options;
}

/// The tuner compares the work that it is given. This compares what decides whether it is called.
void check_agreement(Team& team, const Config& config, const Search& search) {
  std::vector<const char*> names;
  std::vector<std::int64_t> values;
  const auto add = [&](const char* name, const auto& list) {
    for (const auto value : list) {
      names.push_back(name);
      values.push_back(static_cast<std::int64_t>(value));
    }
  };
  add("gdims", config.gdims);
  add("gdims_dist", split_extents(config));
  add("pdims", config.pdims);
  add("rank_order", std::array{config.rank_order});
  for (int axis = 0; axis < 3; ++axis) {
    add("the memory order", layout_options(config, axis, {}).order);
  }
  for (const Contest* contest : {&search.first, &search.second}) {
    std::int64_t mask = 0;
    for (const Backend& backend : contest->backends) mask |= 1 << backend.value;
    add("the choice of backends", std::array{mask});
    add("what to tune", std::array{contest->work.size(), search.grids.size()});
  }
  if (const int at = team.first_difference(values); at >= 0) {
    refuse("the ranks disagree about {}", names[at]);
  }
}

}  // namespace

Config default_config() {
  Config config{};
  config.struct_size = sizeof config;
  config.magic = CUDECOMP_GRID_DESC_CONFIG_MAGIC;
  config.version = CUDECOMP_GRID_DESC_CONFIG_VERSION;
  config.transpose_comm_backend = CUDECOMP_TRANSPOSE_COMM_MPI_P2P;
  for (auto& order : config.transpose_mem_order) std::ranges::fill(order, -1);
  config.halo_comm_backend = CUDECOMP_HALO_COMM_MPI;
  return config;
}

AutotuneOptions default_options() {
  AutotuneOptions options{};
  options.struct_size = sizeof options;
  options.magic = CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_MAGIC;
  options.version = CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_VERSION;
  options.n_warmup_trials = 3;
  options.n_trials = 5;
  options.dtype = CUDECOMP_DOUBLE;
  options.allow_uneven_decompositions = true;
  std::ranges::fill(options.transpose_op_weights, 1.0);
  return options;
}

Config settle(Team& team, const Config* given, const AutotuneOptions* options) {
  Config config{};
  Search search;
  team.all_or_none([&] {
    config = *required("config", given);
    check_header("config", config, default_config(), "cudecompGridDescConfigSetDefaults");
    normalise(config.transpose_axis_contiguous);
    if (config.rank_order == CUDECOMP_RANK_ORDER_DEFAULT) {
      const bool by_columns = is_on("CUDECOMP_USE_COL_MAJOR_RANK_ORDER");
      config.rank_order =
          by_columns ? CUDECOMP_RANK_ORDER_COL_MAJOR : CUDECOMP_RANK_ORDER_ROW_MAJOR;
    }
    check_geometry(config, team.size());
    if (options != nullptr) {
      check_header("options", *options, default_options(),
                   "cudecompGridDescAutotuneOptionsSetDefaults");
    } else if (config.pdims[0] == 0) {
      refuse("pdims = (0, 0) asks for tuning, but options is null");
    }
    search = prepare_search(config, options != nullptr ? normalised(*options) : default_options(),
                            team.size());
  });
  check_agreement(team, config, search);
  return tuned(team, config, search);
}

}  // namespace gridloom::cudecomp
