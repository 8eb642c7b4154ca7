#include "kernels/fftw/plan.hpp"

#include <fftw3.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace gridloom::kernels {
namespace {

/// FFTW's functions for one precision.
template <class Real>
struct Fftw;

#define GRIDLOOM_FFTW(Real, prefix)                               \
  template <>                                                     \
  struct Fftw<Real> {                                             \
    using Plan = prefix##plan;                                    \
    using Complex = prefix##complex;                              \
    static constexpr auto plan_dft = prefix##plan_guru64_dft;     \
    static constexpr auto plan_r2c = prefix##plan_guru64_dft_r2c; \
    static constexpr auto plan_c2r = prefix##plan_guru64_dft_c2r; \
    static constexpr auto plan_r2r = prefix##plan_guru64_r2r;     \
    static constexpr auto run_dft = prefix##execute_dft;          \
    static constexpr auto run_r2c = prefix##execute_dft_r2c;      \
    static constexpr auto run_c2r = prefix##execute_dft_c2r;      \
    static constexpr auto run_r2r = prefix##execute_r2r;          \
    static constexpr auto destroy = prefix##destroy_plan;         \
  }
GRIDLOOM_FFTW(double, fftw_);
GRIDLOOM_FFTW(float, fftwf_);

/// Only running a plan is safe from several threads.
std::mutex planner;

fftw_r2r_kind kind_of(Basis basis, bool is_forward) {
  constexpr std::array kinds{FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                             FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  return kinds[static_cast<int>(is_forward ? basis : inverse_of(basis)) - 1];
}

/// Memory for FFTW to try its algorithms on. Pages between a block's rows are never touched.
auto trial_memory(std::int64_t bytes) {
  std::unique_ptr<void, decltype(&std::free)> memory(
      std::aligned_alloc(4096, (bytes / 4096 + 1) * 4096), std::free);
  if (!memory) throw Error(ErrorKind::out_of_memory, "cannot allocate memory to plan a transform");
  return memory;
}

template <class Real>
class FftwPlan final : public Kernel {
  using Api = Fftw<Real>;
  using Complex = typename Api::Complex;

 public:
  FftwPlan(const Operation& operation, unsigned effort) {
    const TypedView& from = operation.from;
    const TypedView& to = operation.to;
    const int axis = operation.axes[0];
    // A cosine or sine takes the two parts of a complex number for two real lines.
    const bool is_split = operation.basis != Basis::fourier && from.is_complex;
    const auto loop = [&](int a) {
      return fftw_iodim64{std::max(from.extents[a], to.extents[a]),
                          from.strides[a] * (is_split ? 2 : 1), to.strides[a] * (is_split ? 2 : 1)};
    };
    const fftw_iodim64 line = loop(axis);
    std::vector<fftw_iodim64> loops;
    for (int a = 0; a < from.extents.size(); ++a) {
      if (a != axis && from.extents[a] > 1) loops.push_back(loop(a));
    }
    if (is_split) loops.push_back({2, 1, 1});
    const auto count = static_cast<int>(loops.size());

    const auto input = trial_memory(from.bytes());
    const auto output = trial_memory(to.bytes());
    void* in = input.get();
    void* out = operation.in_place ? in : output.get();
    const unsigned flags = effort | (operation.preserves ? FFTW_PRESERVE_INPUT : 0U);
    const std::lock_guard lock(planner);
    if (operation.basis != Basis::fourier) {
      const fftw_r2r_kind kind = kind_of(operation.basis, operation.is_forward);
      plan_ = Api::plan_r2r(1, &line, count, loops.data(), real(in), real(out), &kind, flags);
      run_ = [](Plan plan, void* i, void* o) { Api::run_r2r(plan, real(i), real(o)); };
    } else if (!from.is_complex) {
      plan_ = Api::plan_r2c(1, &line, count, loops.data(), real(in), complex(out), flags);
      run_ = [](Plan plan, void* i, void* o) { Api::run_r2c(plan, real(i), complex(o)); };
    } else if (!to.is_complex) {
      plan_ = Api::plan_c2r(1, &line, count, loops.data(), complex(in), real(out), flags);
      run_ = [](Plan plan, void* i, void* o) { Api::run_c2r(plan, complex(i), real(o)); };
    } else {
      plan_ = Api::plan_dft(1, &line, count, loops.data(), complex(in), complex(out),
                            operation.is_forward ? FFTW_FORWARD : FFTW_BACKWARD, flags);
      run_ = [](Plan plan, void* i, void* o) { Api::run_dft(plan, complex(i), complex(o)); };
    }
    if (plan_ == nullptr) {
      throw Error(ErrorKind::unsupported,
                  "FFTW has no plan for a transform; if the program links MKL, which imitates only "
                  "part of FFTW, link FFTW before it");
    }
  }

  FftwPlan(const FftwPlan&) = delete;
  FftwPlan& operator=(const FftwPlan&) = delete;
  ~FftwPlan() override {
    const std::lock_guard lock(planner);
    Api::destroy(plan_);
  }

  void run(const std::byte* from, std::byte* to, Stream /*stream*/) const override {
    run_(plan_, const_cast<std::byte*>(from), to);
  }

 private:
  using Plan = typename Api::Plan;

  static Real* real(void* data) { return static_cast<Real*>(data); }
  static Complex* complex(void* data) { return static_cast<Complex*>(data); }

  Plan plan_ = nullptr;
  void (*run_)(Plan, void*, void*) = nullptr;
};

}  // namespace

std::unique_ptr<Kernel> plan_with_fftw(const Operation& operation, bool measure) {
  const unsigned effort = measure ? FFTW_MEASURE : FFTW_ESTIMATE;
  if (operation.from.real_bytes == sizeof(float)) {
    return std::make_unique<FftwPlan<float>>(operation, effort);
  }
  return std::make_unique<FftwPlan<double>>(operation, effort);
}

}  // namespace gridloom::kernels
