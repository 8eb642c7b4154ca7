#pragma once

#include <array>
#include <string>

#include <gridloom/checkpoint.hpp>
#include <gridloom/fft.hpp>

#include "common/fields.hpp"
#include "kernels.hpp"
#include "problem.hpp"

namespace taylor_green {

/// The incompressible Navier-Stokes equations in rotational form, for the Fourier modes of u:
///
///   du/dt = P(u x curl u) - viscosity k^2 u
///
/// The projection P takes the place of the pressure. Everything is local among the modes except the
/// product, which is local among the points, so each evaluation goes there and back.
///
/// All members are collective.
class Solver {
 public:
  /// Starts from the Taylor-Green vortex.
  Solver(const Problem& problem, gl::Memory memory);

  /// On a GPU, only enqueues the work.
  void step();
  [[nodiscard]] Means measure();

  // The velocity at the points, as the fields u, v and w of a checkpoint.
  void save(const std::string& folder, const gl::Attributes& attrs);
  void load(const std::string& folder);
  /// The same from u.npy, v.npy and w.npy.
  void load_files(const std::string& folder);

  [[nodiscard]] const gl::Context& context() const { return context_; }
  [[nodiscard]] const gl::AxisList<int>& process_grid() const { return pencils_.ranks(); }

 private:
  /// The three components of a vector field.
  template <class T>
  struct Components {
    Components(const gl::Context& context, const gl::Layout& where)
        : layout(where), x(context, where), y(context, where), z(context, where) {}

    [[nodiscard]] auto field() {
      const auto first = field_of(x, layout);
      using Element = std::remove_pointer_t<decltype(first.first_owned)>;
      return VectorField<Element>{first, field_of(y, layout), field_of(z, layout)};
    }

    gl::Layout layout;
    gl::Array<T> x, y, z;
  };

  [[nodiscard]] Modes modes();
  void start_from_points();

  Problem problem_;
  gl::Context context_;
  gl::Pencils pencils_;
  Components<double> u_, omega_;
  gl::Fft<double> fft_;
  Components<std::complex<double>> u_hat_, omega_hat_, at_start_, at_end_;
  std::array<gl::Array<double>, 3> wavenumbers_;
  gl::Array<Means> sums_;
};

}  // namespace taylor_green
