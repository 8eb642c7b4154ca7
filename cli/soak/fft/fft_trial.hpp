#pragma once

#include <deque>
#include <vector>

#include <gridloom/fft.hpp>

#include "fft/oracle.hpp"
#include "support/field.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {

inline constexpr detail::FftTypes real_double{8, false, true};
inline constexpr detail::FftTypes complex_double{8, true, true};
inline constexpr detail::FftTypes real_float{4, false, true};
inline constexpr detail::FftTypes complex_float{4, true, true};

/// An FFT of any types, and fields to check it on. Every byte that a call should leave alone is
/// compared too, guards and inputs included.
class FftTrial : public FftPlan {
 public:
  /// Collective. `storage.offset` counts real numbers here, and `storage.element_bytes` is not
  /// used.
  FftTrial(const Context& context, const Layout& layout, detail::FftTypes types,
           const FftOptions& options = {}, const Storage& storage = {});

  /// Each direction starts from the oracle's values, and never from the other's result.
  void exercise();
  void prepare(bool is_forward, const Solution* given = nullptr);
  void run(Stream stream = {}) { call(false, stream); }
  void start(Stream stream = {}) { call(true, stream); }
  /// Returns the sum of the squared magnitudes of this rank's results.
  long double check(Stream stream = {});

 private:
  struct Side {
    Layout layout;
    bool is_complex;
  };

  void call(bool only_starts, Stream stream);
  [[nodiscard]] Side side(bool is_field) const;
  [[nodiscard]] std::int64_t element_bytes(const Side& side) const;
  [[nodiscard]] long double factor(bool is_forward, const Solution& solution) const;
  [[nodiscard]] Field& field(bool is_field, int index);

  Context context_;
  Layout layout_;
  detail::FftTypes types_;
  FftOptions options_;
  Storage storage_;
  std::deque<Field> fields_;
  std::vector<Solution> solutions_;
  bool is_forward_ = true;
};

}  // namespace gridloom::testing
