#include "decomposition.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <gridloom/pencils.hpp>
#include <gridloom/process.hpp>

#include "../../common/environment.hpp"
#include "errors.hpp"

namespace gridloom::decomp2d {
namespace {

constexpr const char* remainders_variable = "GRIDLOOM_DECOMP2D_REMAINDERS";

Remainders wanted_remainders() {
  if (!is_set(remainders_variable)) return Remainders::last;
  return static_cast<Remainders>(
      detail::parse_choice(remainders_variable, variable(remainders_variable), {"last", "first"}));
}

Context make_context(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) refuse("comm is MPI_COMM_NULL");
  if (comm == MPI_COMM_WORLD) detail::require_whole_job(comm);
  ContextOptions options;
  // Programs let one rank lag for as long as it takes to write its output.
  if (!is_set("GRIDLOOM_TIMEOUT")) options.timeout = 0;
  return Context(comm, options);
}

/// Collective.
void require_same(const Context& context, const std::vector<std::pair<const char*, int>>& values) {
  std::vector<std::int64_t> bounds;
  for (const auto& [name, value] : values) bounds.insert(bounds.end(), {value, ~value});
  detail::take_least(context, bounds);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (bounds[2 * i] != ~bounds[2 * i + 1]) refuse("{} differs between ranks", values[i].first);
  }
}

}  // namespace

Grid grid_of(const Triple& extents) {
  if (std::ranges::min(extents) < 1) refuse("the extents {} must be positive", listed(extents));
  return {.fine = extents};
}

Decomposition::Decomposition(MPI_Comm comm, const Triple& extents, std::array<int, 2> shape,
                             const std::array<bool, 3>& periodic)
    : remainders_(wanted_remainders()),
      context_(make_context(comm)),
      ranks_(shape, context_.size(), context_.rank(), remainders_),
      main_grid_(grid_of(extents)),
      periodic_(periodic) {
  const auto [nx, ny, nz] = extents;
  const auto [rows, columns] = ranks_.shape();
  require_same(context_, {{"nx", nx},
                          {"ny", ny},
                          {"nz", nz},
                          {"p_row", rows},
                          {"periodic_bc(1)", periodic[0]},
                          {"periodic_bc(2)", periodic[1]},
                          {"periodic_bc(3)", periodic[2]},
                          {remainders_variable, static_cast<int>(remainders_)}});
  if (std::min(nx, ny) < rows || std::min(ny, nz) < columns) {
    refuse(
        "the extents {} are too small for {} x {} ranks: nx and ny must be at least p_row, and ny "
        "and nz at least p_col",
        listed(extents), rows, columns);
  }
  for (int pencil = 0; pencil < 3; ++pencil) {
    const int periods[] = {periodic[pencil == 0 ? 1 : 0], periodic[pencil == 2 ? 1 : 2]};
    MPI_Cart_create(comm, 2, ranks_.shape().data(), periods, 0, &communicators_[pencil]);
  }
}

Layout Decomposition::layout(const Grid& grid, int pencil, const Extents& halo) const {
  return Pencils(context_, grid.extents(), {.ranks = ranks_.shape()})
      .cut(pencil, ranks_.cuts(grid, pencil), {.halo = halo});
}

void Decomposition::check_shape(const Field& field, const Grid& grid, int pencil) const {
  const Box box = ranks_.box(grid, pencil);
  if (field.has_shape_of(box)) return;
  refuse("{} has shape {}, but this rank's {} pencil of a grid of {} has shape {}", field.name,
         listed(field.shape), "XYZ"[pencil], listed(grid.extents()), listed(box.extents()));
}

void Decomposition::close() {
  context_.close();
  for (MPI_Comm& communicator : communicators_) MPI_Comm_free(&communicator);
}

}  // namespace gridloom::decomp2d
