// An unscaled transform of X pencils, forward and perhaps back.
#include "bench/workload.hpp"

#include <fmt/core.h>

#include <memory>
#include <optional>

#include <gridloom/fft.hpp>

#include "bench/copy_limit.hpp"
#include "bench/element.hpp"
#include "bench/fft/runner.hpp"

namespace gridloom::cli {
namespace {

/// The inverse of 1 - ∇², in the form that the case asks for. An array of it lies in `kernel`.
template <class Mode>
Multiplier multiplier_for(const FftPlan& fft, const Cells& kernel, Backend& backend,
                          const Case& which) {
  std::array<std::vector<double>, 3> squares;
  for (int a = 0; a < 3; ++a) {
    for (const double k : fft.wavenumbers(a)) squares[a].push_back(k * k + (a == 0 ? 1 : 0));
  }
  if (which.multiplier == BenchMultiplier::array) {
    fill_modes(kernel, backend, which.fft_type, [&](const Extents& cell) {
      double sum = 0;
      for (int a = 0; a < 3; ++a) sum += squares[a][cell[a] - kernel.box.lo[a]];
      return 1 / sum;
    });
    return {.values = elements_of<Mode>(kernel.memory)};
  }
  Multiplier multiplier{.divisor_terms = squares};
  if (which.multiplier == BenchMultiplier::tridiagonal) {
    const std::vector<double> beside(which.size[2], -1);
    std::vector<double> centre(which.size[2], 2);
    centre.front() -= 1;
    centre.back() -= 1;
    multiplier.tridiagonal = {2, beside, centre, beside};
  }
  return multiplier;
}

template <class T>
FftRunner plan_gridloom(Backend& backend, const Layout& layout, const Case& which, Workload& work) {
  using Mode = typename Fft<T>::mode_type;
  const double began = MPI_Wtime();
  const auto fft = std::make_shared<Fft<T>>(
      backend.context(), layout,
      FftOptions{.axes = which.skips_last_axis ? AxisList<int>{0, 1} : AxisList<int>{},
                 .modes = which.modes,
                 .scaling = Scaling::none,
                 .preserve_input = false,
                 .strategy = which.strategy});
  work.notes.push_back(
      fmt::format("planned in {:.3f} s, with the allocation", MPI_Wtime() - began));
  const auto cells_of = [&](const Layout& of, std::int64_t element_bytes) {
    return Cells{of.box(),
                 {of.origin(), of.strides()},
                 backend.allocate(of.size() * element_bytes, which.buffers)};
  };
  const Cells field = cells_of(layout, sizeof(T));
  const Cells spectrum = cells_of(fft->spectrum(), sizeof(Mode));
  const std::span<T> u = elements_of<T>(field.memory);
  const std::span<Mode> u_hat = elements_of<Mode>(spectrum.memory);

  const FftInfo info = fft->info();
  work.routes.include({.direct_peers = info.direct_peers,
                       .network_peers = info.network_peers,
                       .staging_bytes = info.staging_bytes});
  work.notes.push_back(fmt::format(
      "{} of {} exchanges fused; rank 0 holds {} bytes of pencils and {} of tiles and messages",
      info.fused_exchanges, info.exchanges, info.workspace_bytes, info.staging_bytes));
  const Stream stream = backend.stream();
  FftRunner runner{"gridloom", field, spectrum, [=] { fft->forward(u, u_hat, stream); },
                   [=] { fft->backward(u_hat, u, stream); }};
  if (which.is_adjoint) {
    fft->plan_adjoints();
    runner.forward_adjoint = [=] { fft->forward_adjoint(u_hat, u, stream); };
    runner.backward_adjoint = [=] { fft->backward_adjoint(u, u_hat, stream); };
  }
  if (which.multiplier == BenchMultiplier::none) return runner;
  runner.result = cells_of(layout, sizeof(T));
  runner.convolve = [=, result = elements_of<T>(runner.result.memory),
                     multiplier = multiplier_for<Mode>(*fft, spectrum, backend, which)] {
    fft->convolve(u, multiplier, result, stream);
  };
  return runner;
}

auto planner_for(const FftType& type) {
  if (type.real_bytes == sizeof(float)) {
    return type.is_complex ? plan_gridloom<std::complex<float>> : plan_gridloom<float>;
  }
  return type.is_complex ? plan_gridloom<std::complex<double>> : plan_gridloom<double>;
}

Contender transforms(const FftRunner& runner, Role role, const Case& which) {
  Contender contender{runner.name, role, {runner.forward}};
  if (!which.forward_only) contender.steps.push_back(runner.backward);
  return contender;
}

/// Adds the case's own work.
void add_library(Workload& work, const FftRunner& runner, const Case& which) {
  Contender& own = work.contenders.emplace_back(transforms(runner, Role::library, which));
  if (runner.convolve) own.steps = {runner.convolve};
  if (!which.is_adjoint) return;
  own.steps = {runner.forward_adjoint};
  if (!which.forward_only) own.steps.push_back(runner.backward_adjoint);
}

/// Collective. What the library's `own` is timed beside, if that can run the case.
std::optional<FftRunner> plan_baseline(const FftRunner& own, Backend& backend, const Case& which,
                                       Workload& work) {
  if (which.is_adjoint) {
    return FftRunner{"gridloom, no adjoint", own.field, own.spectrum, own.forward, own.backward};
  }
  try {
    const FftRunner other = (backend.on_device() ? plan_vendor_fft : plan_fftw_mpi)(backend, which);
    if (which.modes != which.size || which.skips_last_axis || own.convolve) {
      work.notes.emplace_back("the baseline is the full transform");
    }
    return other;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    work.notes.emplace_back(error.what());
    return std::nullopt;
  }
}

}  // namespace

Workload fft_workload(Backend& backend, const Pencils& pencils, const Case& which,
                      const Baselines& baselines) {
  Workload work;
  const FftRunner own = planner_for(which.fft_type)(backend, pencils.along(0), which, work);
  add_library(work, own, which);
  const auto baseline = baselines.mpi ? plan_baseline(own, backend, which, work) : std::nullopt;
  if (baseline) work.contenders.push_back(transforms(*baseline, Role::baseline, which));

  // No distributed transform passes over memory fewer than twice.
  const Bytes field = own.field.memory;
  const Bytes spectrum = (own.convolve ? own.result : own.spectrum).memory;
  const auto bytes = static_cast<std::int64_t>(std::min(field.size(), spectrum.size()));
  std::vector<PlainCopy> copies;
  for (int direction = 0; direction < (which.forward_only ? 1 : 2); ++direction) {
    copies.push_back({field.data(), spectrum.data(), bytes});
    copies.push_back({spectrum.data(), field.data(), bytes});
    work.bytes += 2 * bytes;
  }
  for (const Contender& limit : copy_limits(backend, copies)) work.contenders.push_back(limit);

  work.check = [&backend, own, baseline, which](const Contender& contender) {
    if (contender.role == Role::library) {
      const auto check = which.is_adjoint ? check_adjoints : check_fft;
      return (own.convolve ? check_convolution : check)(own, backend, which);
    }
    Case full = which;
    full.modes = which.size;
    full.skips_last_axis = false;
    check_fft(*baseline, backend, which.is_adjoint ? which : full);
  };
  return work;
}

}  // namespace gridloom::cli
