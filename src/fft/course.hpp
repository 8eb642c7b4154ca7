#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "fft/common_array.hpp"
#include "fft/leg.hpp"

namespace gridloom::fft {

/// The legs of a transform in one direction. Between them the data lies in two pencils of the
/// workspace by turns, so the input is only read by the first, and the output written by the last.
class Course {
 public:
  struct Request {
    Direction direction;
    const std::vector<Station>& stations;
    const geometry::Placement& input;
    const geometry::Placement& output;
    bool preserves_input;
    bool may_fuse;
    /// If there is one, it takes the place of all exchanges.
    const CommonArray* common_array;
  };

  /// Collective.
  Course(Workshop& workshop, Exchanges& exchanges, const Request& request);

  void run(const exchange::Field& field, const std::array<std::byte*, 2>& pencils,
           Exchanges& exchanges) const;

  exchange::Contract contract;
  std::array<std::int64_t, 2> pencil_bytes{};
  FftInfo info;
  std::string description;

 private:
  struct Step {
    std::unique_ptr<Leg> leg;
    int pencil;       ///< The one that it writes, unless it writes the output.
    const char* way;  ///< For a profiler.
  };

  void add_move(Workshop& workshop, Exchanges& exchanges, const Stage& stage, int pencil,
                const Request& request);
  /// Transforms the whole box and then exchanges it, if that needs no third pencil.
  bool add_in_one_piece(Workshop& workshop, Exchanges& exchanges, const Stage& stage, int pencil);
  void add(std::unique_ptr<Leg> leg, const Stage& stage, int pencil, const char* way);
  void note(const Stage& stage, const char* way);
  void reserve(int pencil, const geometry::Placement& placement, std::int64_t element_bytes);

  std::vector<Step> steps_;
  /// Whether peers write the output.
  bool ends_in_exchange_ = false;
  /// For an output that the last leg cannot write itself, copies it from the workspace.
  std::unique_ptr<Leg> unloading_;
};

}  // namespace gridloom::fft
