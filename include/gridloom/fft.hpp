// Distributed Fourier, cosine and sine transforms. Link gridloom::fft.
#pragma once

#include <complex>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/fft_options.hpp>
#include <gridloom/field.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/multiplier.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

/// What an FFT does on this rank.
struct FftInfo {
  int exchanges = 0;                 ///< In each direction, how often the data changes hands.
  int fused_exchanges = 0;           ///< Those whose tiles go from the cache to owners or messages.
  std::int64_t sent_bytes = 0;       ///< In a forward transform, this rank's own blocks included.
  std::int64_t workspace_bytes = 0;  ///< For the pencils between two exchanges.
  std::int64_t staging_bytes = 0;    ///< For tiles and messages.
  /// As in `PlanInfo`, the most of any exchange.
  int direct_peers = 0;
  int network_peers = 0;
};

namespace detail {

struct FftState;

GRIDLOOM_API FftState* plan_fft(const Context& context, const Layout& field, FftTypes types,
                                const FftOptions& options);

}  // namespace detail

/// What FFTs of all element types have in common. Calls are collective, and fail as a `Plan`'s do.
class GRIDLOOM_API FftPlan {
 public:
  FftPlan(FftPlan&& other) noexcept;
  FftPlan& operator=(FftPlan&& other) noexcept;
  ~FftPlan();

  /// Where `forward` leaves the modes. Its axes are the field's, whatever their order in memory.
  [[nodiscard]] const Layout& spectrum() const;

  /// The axis that is halved to `n / 2 + 1` modes, if there is one.
  [[nodiscard]] std::optional<int> real_axis() const;

  /// For each mode that this rank owns along `axis`, its periods in the domain: 0, 1, ..., -2, -1,
  /// and none negative along the real axis. Cosines and sines count half periods. An axis that is
  /// not transformed has zeros.
  [[nodiscard]] std::vector<double> wavenumbers(int axis,
                                                const WavenumberOptions& options = {}) const {
    // The vector is made here, because the program's may differ from the library's.
    std::vector<double> all(modes_along("wavenumbers", axis));
    write_wavenumbers(axis, options, all);
    return all;
  }

  /// What each of those modes counts for in a sum of squares, such as a power spectrum. Along the
  /// real axis most count twice, since their mirror images are not stored.
  [[nodiscard]] std::vector<double> weights(int axis) const {
    std::vector<double> all(modes_along("weights", axis));
    write_weights(axis, all);
    return all;
  }

  /// The first `convolve` with one multiplier, with several, or with a tridiagonal matrix along an
  /// axis plans as a constructor does, and so does the first adjoint. These do it at once, as is
  /// needed before a graph is captured. They are collective.
  void plan_convolve(std::span<const Multiplier> multipliers);
  void plan_adjoints();

  /// Completes the call that `start_forward` or `start_backward` began, as `Plan::finish` does.
  void finish(Stream stream);
  void finish();

  [[nodiscard]] FftInfo info() const;
  /// The steps of a forward transform on this rank, a line for each.
  [[nodiscard]] std::string describe() const;

 protected:
  explicit FftPlan(detail::FftState* adopted) noexcept;

  void forward_fields(detail::Fields in, detail::Fields out, Stream stream);
  void backward_fields(detail::Fields in, detail::Fields out, Stream stream);
  void start_forward_fields(detail::Fields in, detail::Fields out, Stream stream);
  void start_backward_fields(detail::Fields in, detail::Fields out, Stream stream);
  void forward_adjoint_fields(detail::Fields in, detail::Fields out, Stream stream);
  void backward_adjoint_fields(detail::Fields in, detail::Fields out, Stream stream);
  void convolve_fields(detail::Field in, std::span<const Multiplier> multipliers,
                       detail::Fields out, Stream stream);

 private:
  friend struct detail::Access;
  [[nodiscard]] detail::FftState& state() const;
  [[nodiscard]] std::int64_t modes_along(const char* call, int axis) const;
  void write_wavenumbers(int axis, const WavenumberOptions& options, std::span<double> all) const;
  void write_weights(int axis, std::span<double> all) const;

  std::unique_ptr<detail::FftState> state_;
};

/// Transforms fields of `T`, which is `float`, `double` or a `std::complex` of them, with NumPy's
/// conventions. A real field with only cosine and sine axes has real modes: `Fft<double, double>`.
///
/// Any memory of the context's kind will do, and only owned cells are written. The same start
/// address for input and output means in place, which needs room for the larger of the two. On the
/// host a call returns when its output is complete, and on a GPU it is enqueued in `stream`.
template <class T, class Mode = std::complex<typename detail::RealOf<T>::type>>
class Fft : public FftPlan {
  using Real = typename detail::RealOf<T>::type;
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "fields are float, double, or a std::complex of them");
  static_assert(std::is_same_v<Mode, std::complex<Real>> || std::is_same_v<Mode, T>,
                "modes are complex in the field's precision, or of the field's own type");
  template <class Element>
  using One = detail::FieldOf<Element>;
  template <class Element>
  using List = std::initializer_list<detail::FieldOf<Element>>;

 public:
  using value_type = T;
  using mode_type = Mode;

  /// Collective.
  Fft(const Context& context, const Layout& field, const FftOptions& options = {})
      : FftPlan(detail::plan_fft(
            context, field, {sizeof(Real), !std::is_same_v<T, Real>, !std::is_same_v<Mode, Real>},
            options)) {}

  void forward(One<const T> field, One<Mode> modes, Stream stream = {}) {
    forward_fields({&field, 1}, {&modes, 1}, stream);
  }
  void backward(One<const Mode> modes, One<T> field, Stream stream = {}) {
    backward_fields({&modes, 1}, {&field, 1}, stream);
  }

  /// Several fields at once: `forward({u, v}, {u_hat, v_hat})`. All ranks pass the same number.
  void forward(List<const T> fields, List<Mode> modes, Stream stream = {}) {
    forward_fields({fields.begin(), fields.size()}, {modes.begin(), modes.size()}, stream);
  }
  void forward(std::span<const std::span<const T>> fields, std::span<const std::span<Mode>> modes,
               Stream stream = {}) {
    forward_fields({fields.data(), fields.size()}, {modes.data(), modes.size()}, stream);
  }
  void backward(List<const Mode> modes, List<T> fields, Stream stream = {}) {
    backward_fields({modes.begin(), modes.size()}, {fields.begin(), fields.size()}, stream);
  }
  void backward(std::span<const std::span<const Mode>> modes, std::span<const std::span<T>> fields,
                Stream stream = {}) {
    backward_fields({modes.data(), modes.size()}, {fields.data(), fields.size()}, stream);
  }

  /// `forward`, a product and `backward` in one, without a spectrum in memory.
  void convolve(One<const T> field, const Multiplier& multiplier, One<T> result,
                Stream stream = {}) {
    convolve_fields(field, {&multiplier, 1}, {&result, 1}, stream);
  }
  /// With an array in `spectrum()`, real or complex.
  template <detail::NumberRange Values>
  void convolve(One<const T> field, const Values& kernel, One<T> result, Stream stream = {}) {
    convolve(field, Multiplier{.values = kernel}, result, stream);
  }
  /// Several multipliers share one forward transform. None of their results may be `field`.
  void convolve(One<const T> field, std::initializer_list<Multiplier> multipliers, List<T> results,
                Stream stream = {}) {
    convolve_fields(field, multipliers, {results.begin(), results.size()}, stream);
  }
  void convolve(One<const T> field, std::span<const Multiplier> multipliers,
                std::span<const std::span<T>> results, Stream stream = {}) {
    convolve_fields(field, multipliers, {results.data(), results.size()}, stream);
  }

  /// The adjoints of `forward` and `backward`, under the real part of the inner product of the
  /// stored values. They take a gradient from a call's output to its input.
  void forward_adjoint(One<const Mode> modes, One<T> field, Stream stream = {}) {
    forward_adjoint_fields({&modes, 1}, {&field, 1}, stream);
  }
  void backward_adjoint(One<const T> field, One<Mode> modes, Stream stream = {}) {
    backward_adjoint_fields({&field, 1}, {&modes, 1}, stream);
  }

  /// These begin `forward` and `backward`, and `finish` completes them. On the host, a started
  /// transform moves while its thread is inside the library.
  void start_forward(One<const T> field, One<Mode> modes, Stream stream = {}) {
    start_forward_fields({&field, 1}, {&modes, 1}, stream);
  }
  void start_backward(One<const Mode> modes, One<T> field, Stream stream = {}) {
    start_backward_fields({&modes, 1}, {&field, 1}, stream);
  }
  void start_forward(List<const T> fields, List<Mode> modes, Stream stream = {}) {
    start_forward_fields({fields.begin(), fields.size()}, {modes.begin(), modes.size()}, stream);
  }
  void start_forward(std::span<const std::span<const T>> fields,
                     std::span<const std::span<Mode>> modes, Stream stream = {}) {
    start_forward_fields({fields.data(), fields.size()}, {modes.data(), modes.size()}, stream);
  }
  void start_backward(List<const Mode> modes, List<T> fields, Stream stream = {}) {
    start_backward_fields({modes.begin(), modes.size()}, {fields.begin(), fields.size()}, stream);
  }
  void start_backward(std::span<const std::span<const Mode>> modes,
                      std::span<const std::span<T>> fields, Stream stream = {}) {
    start_backward_fields({modes.data(), modes.size()}, {fields.data(), fields.size()}, stream);
  }
};

}  // namespace gridloom
