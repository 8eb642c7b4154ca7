// What `decomp_2d_init` sets up: the process grid and the context that all other calls work on.
#pragma once

#include <mpi.h>

#include <array>

#include <gridloom/context.hpp>
#include <gridloom/layout.hpp>

#include "field.hpp"
#include "process_grid.hpp"

namespace gridloom::decomp2d {

class Decomposition {
 public:
  /// Collective. `shape` is the process grid, as `ProcessGrid` takes it.
  Decomposition(MPI_Comm comm, const Triple& extents, std::array<int, 2> shape,
                const std::array<bool, 3>& periodic);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const ProcessGrid& ranks() const { return ranks_; }
  [[nodiscard]] const Grid& main_grid() const { return main_grid_; }
  [[nodiscard]] const std::array<bool, 3>& periodic() const { return periodic_; }
  /// The Cartesian communicator of those pencils, which is for the program alone.
  [[nodiscard]] MPI_Comm communicator(int pencil) const { return communicators_[pencil]; }

  /// Collective.
  [[nodiscard]] Layout layout(const Grid& grid, int pencil, const Extents& halo = {}) const;

  /// Refuses a field that is not this rank's share of those pencils.
  void check_shape(const Field& field, const Grid& grid, int pencil) const;

  /// Collective.
  void close();

 private:
  Remainders remainders_;
  Context context_;
  ProcessGrid ranks_;
  Grid main_grid_;
  std::array<bool, 3> periodic_;
  std::array<MPI_Comm, 3> communicators_{};
};

/// Refuses extents that are not positive.
Grid grid_of(const Triple& extents);

}  // namespace gridloom::decomp2d
