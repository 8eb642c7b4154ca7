// One slice of a step as a launch counts it: by axes in the source's memory order, and in real
// numbers.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/fft/passes.hpp"
#include "kernels/fft/stores.hpp"
#include "kernels/gpu_fft/pass.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels::gpu_fft {

class StepShape {
 public:
  StepShape(const schedule::FftProblem& problem, const schedule::Step& step,
            const schedule::Slice& slice);

  [[nodiscard]] int passes() const { return static_cast<int>(passes_.size()); }
  /// A pass needs two axes for its bands, even if they have one cell each.
  [[nodiscard]] int axes() const;
  [[nodiscard]] LineRequest lines(int pass, std::int64_t room) const;
  [[nodiscard]] std::int64_t blocks(int pass) const;
  [[nodiscard]] std::int64_t bytes() const;

  /// Makes one pass of the two around a product.
  void convolve_in_tiles();

  /// Whether the rows of the source and of the owners run along transformed axes.
  [[nodiscard]] bool has_rows_in_planes() const;
  /// Whether the first pass reads, and the second writes, along its own lines, and the second's are
  /// long.
  [[nodiscard]] bool suits_strips() const;
  void cut_strips(std::int64_t cells) { strip_cells_ = cells; }

  /// Cuts the slice into batches of about `bytes`, which are whole along the transformed axes.
  /// Until then it is one batch.
  void cut_batches(std::int64_t bytes);
  [[nodiscard]] PerAxis batch_extents() const;
  [[nodiscard]] PerAxis batches_along() const;
  /// The real numbers of a batch between two passes.
  [[nodiscard]] std::int64_t slot_numbers() const;

  [[nodiscard]] PassRequest request(int pass, const LinePlan& lines) const;

 private:
  /// The cells before or after a pass.
  struct Cells {
    Extents extents;
    bool is_complex;
  };
  struct OnePass : AxisPass {
    Cells from;
    Cells to;
    LineRequest::Middle middle;
  };

  static bool takes_parts(const OnePass& pass);
  [[nodiscard]] PerAxis listed(const Extents& values, std::int64_t for_parts,
                               std::int64_t for_rest) const;
  [[nodiscard]] PerAxis strides_of(const geometry::View& view, bool is_complex) const;
  [[nodiscard]] int row_axis_after(int pass) const;
  [[nodiscard]] Extents slot_extents() const;
  [[nodiscard]] geometry::View slot_view(int pass) const;
  [[nodiscard]] Strips strips() const;
  [[nodiscard]] std::vector<Owned> owned(int pass) const;
  [[nodiscard]] Product product() const;

  const schedule::FftProblem& problem_;
  const schedule::Step& step_;
  Box cells_;
  std::vector<Store> stores_;
  std::vector<OnePass> passes_;
  bool has_parts_ = false;  ///< If so, they are the first axis.
  Extents largest_;
  Extents batch_;
  std::int64_t strip_cells_ = 0;
};

}  // namespace gridloom::kernels::gpu_fft
