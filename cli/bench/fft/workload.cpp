// An unscaled transform of X pencils, forward and perhaps back.
#include "bench/workload.hpp"

#include <fmt/core.h>

#include <memory>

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

}  // namespace

Workload fft_workload(Backend& backend, const Pencils& pencils, const Case& which,
                      const Baselines& baselines) {
  Workload work;
  const bool is_plain = which.modes == which.size && !which.skips_last_axis &&
                        which.multiplier == BenchMultiplier::none;
  std::vector<FftRunner> runners{
      planner_for(which.fft_type)(backend, pencils.along(0), which, work)};
  try {
    const auto plan = backend.on_device() ? plan_vendor_fft : plan_fftw_mpi;
    if (baselines.mpi) runners.push_back(plan(backend, which));
    if (baselines.mpi && !is_plain) work.notes.emplace_back("the baseline is the full transform");
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    work.notes.emplace_back(error.what());
  }
  for (const FftRunner& runner : runners) {
    Contender contender{
        runner.name, &runner == &runners[0] ? Role::library : Role::baseline, {runner.forward}};
    if (!which.forward_only) contender.steps.push_back(runner.backward);
    if (runner.convolve) contender.steps = {runner.convolve};
    work.contenders.push_back(contender);
  }

  // No distributed transform passes over memory fewer than twice.
  const Bytes field = runners[0].field.memory;
  const Bytes spectrum = (runners[0].convolve ? runners[0].result : runners[0].spectrum).memory;
  const auto bytes = static_cast<std::int64_t>(std::min(field.size(), spectrum.size()));
  std::vector<PlainCopy> copies;
  for (int direction = 0; direction < (which.forward_only ? 1 : 2); ++direction) {
    copies.push_back({field.data(), spectrum.data(), bytes});
    copies.push_back({spectrum.data(), field.data(), bytes});
    work.bytes += 2 * bytes;
  }
  for (const Contender& limit : copy_limits(backend, copies)) work.contenders.push_back(limit);

  work.check = [&backend, runners, which](const Contender& contender) {
    if (contender.role == Role::library) {
      return (runners[0].convolve ? check_convolution : check_fft)(runners[0], backend, which);
    }
    Case full = which;
    full.modes = which.size;
    full.skips_last_axis = false;
    check_fft(runners[1], backend, full);
  };
  return work;
}

}  // namespace gridloom::cli
