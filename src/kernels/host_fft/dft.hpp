#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "kernels/fft/bases.hpp"
#include "kernels/fft/roots.hpp"
#include "kernels/host_fft/vectors.hpp"

namespace gridloom::kernels::host_fft {

/// Up to this length, a vector of lines fits in a cache.
inline constexpr std::int64_t longest_unsplit = 16384;

/// Plans forward complex DFTs, each length once. Its choices depend on the length and the CPU's
/// instruction set alone.
template <class Real>
class Dfts {
 public:
  using Shared = std::shared_ptr<const Line<Real>>;

  explicit Dfts(const Vectors<Real>& vectors) : vectors_(vectors) {}

  /// A DFT that `is_split` is for a buffer of one lane.
  const Shared& plan(std::int64_t n, bool is_split);

  Line<Real> line_for(const LineKind& kind) {
    return plan_line<Real>([&](std::int64_t n) { return plan(n, kind.is_split); }, kind);
  }

 private:
  Line<Real> in_passes(std::int64_t n, const std::vector<int>& radices) const;
  Line<Real> as_matrix(std::int64_t rows, std::int64_t columns);
  Line<Real> as_convolution(std::int64_t n, bool is_split);
  std::vector<Complex<Real>> modes_of(const std::vector<Exact>& points, bool is_split);

  const Vectors<Real>& vectors_;
  std::map<std::pair<std::int64_t, bool>, Shared> known_;
};

}  // namespace gridloom::kernels::host_fft
