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
  void add_leg(Workshop& workshop, Exchanges& exchanges, const Stage& stage, bool moves,
               bool may_fuse);
  void note(const Stage& stage, const char* way);
  void reserve(std::size_t leg, const geometry::Placement& pencil, std::int64_t element_bytes);

  std::vector<std::unique_ptr<Leg>> legs_;
  std::vector<const char*> ways_;  ///< How each leg goes, for a profiler.
  /// Whether peers write the output.
  bool ends_in_exchange_ = false;
  /// For an output that the last leg cannot write itself, copies it from the workspace.
  std::unique_ptr<Leg> unloading_;
};

}  // namespace gridloom::fft
