// cuFFT, loaded at run time.
#include "device/fft.hpp"

#include <cufft.h>

#include <vendor.hpp>

#include "support/fail.hpp"
#include "support/shared_library.hpp"

namespace gridloom::device {
namespace {

/// The copy that the process has, then the loader's, then that of the build's toolkit.
SharedLibrary load_cufft() {
  const std::string file = fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
  return SharedLibrary({file, GRIDLOOM_CUDA_FOLDER "/" + file, "/usr/local/cuda/lib64/" + file});
}

struct Cufft {
  SharedLibrary library = load_cufft();
  GRIDLOOM_LOAD(create, cufftCreate);
  GRIDLOOM_LOAD(destroy, cufftDestroy);
  GRIDLOOM_LOAD(set_auto_allocation, cufftSetAutoAllocation);
  GRIDLOOM_LOAD(make_plan, cufftMakePlanMany64);
  GRIDLOOM_LOAD(set_work_area, cufftSetWorkArea);
  GRIDLOOM_LOAD(set_stream, cufftSetStream);
  GRIDLOOM_LOAD(c2c, cufftExecC2C);
  GRIDLOOM_LOAD(r2c, cufftExecR2C);
  GRIDLOOM_LOAD(c2r, cufftExecC2R);
  GRIDLOOM_LOAD(z2z, cufftExecZ2Z);
  GRIDLOOM_LOAD(d2z, cufftExecD2Z);
  GRIDLOOM_LOAD(z2d, cufftExecZ2D);
};

const Cufft& cufft() {
  static const auto* const loaded = new Cufft;
  return *loaded;
}

void require(cufftResult code, const char* call) {
  if (code == CUFFT_SUCCESS) return;
  fail(code == CUFFT_ALLOC_FAILED ? ErrorKind::out_of_memory : ErrorKind::system,
       "{} failed with cuFFT's error {}", call, static_cast<int>(code));
}

cufftType type_of(const FftBatch& batch) {
  const bool is_single = batch.real_bytes == sizeof(float);
  if (batch.kind == FftBatch::from_real) return is_single ? CUFFT_R2C : CUFFT_D2Z;
  if (batch.kind == FftBatch::to_real) return is_single ? CUFFT_C2R : CUFFT_Z2D;
  return is_single ? CUFFT_C2C : CUFFT_Z2Z;
}

template <class From, class To, class... Sign>
cufftResult execute(cufftResult (*function)(cufftHandle, From*, To*, Sign...), cufftHandle plan,
                    const void* from, void* to, Sign... sign) {
  return function(plan, static_cast<From*>(const_cast<void*>(from)), static_cast<To*>(to), sign...);
}

class CufftLaunch final : public FftLaunch {
 public:
  CufftLaunch() { require(cufft().create(&plan_), "cufftCreate"); }
  CufftLaunch(const CufftLaunch&) = delete;
  CufftLaunch& operator=(const CufftLaunch&) = delete;
  ~CufftLaunch() override { cufft().destroy(plan_); }

  void plan(const FftBatch& batch) {
    type_ = type_of(batch);
    sign_ = batch.kind == FftBatch::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    // cuFFT lists the slowest axis first, and a transform of fewer axes takes the last entries.
    using List = std::array<long long, 3>;
    List lengths{batch.lengths[2], batch.lengths[1], batch.lengths[0]};
    List from{batch.lengths[2], batch.lengths[1], batch.from.row};
    List to{batch.lengths[2], batch.lengths[1], batch.to.row};
    const int first = 3 - batch.axes;
    require(cufft().set_auto_allocation(plan_, 0), "cufftSetAutoAllocation");
    require(cufft().make_plan(plan_, batch.axes, &lengths[first], &from[first], batch.from.stride,
                              batch.from.distance, &to[first], batch.to.stride, batch.to.distance,
                              type_, batch.count, &work_bytes_),
            "cufftMakePlanMany64");
  }

  [[nodiscard]] std::int64_t work_bytes() const override {
    return static_cast<std::int64_t>(work_bytes_);
  }

  void use_work(std::byte* work) override {
    if (work_bytes_ > 0) require(cufft().set_work_area(plan_, work), "cufftSetWorkArea");
  }

  void run(const std::byte* from, std::byte* to, Stream stream) const override {
    require(cufft().set_stream(plan_, native(stream)), "cufftSetStream");
    require(enqueue(from, to), "cufftExec");
  }

 private:
  cufftResult enqueue(const std::byte* from, std::byte* to) const {
    switch (type_) {
      case CUFFT_C2C:
        return execute(cufft().c2c, plan_, from, to, sign_);
      case CUFFT_Z2Z:
        return execute(cufft().z2z, plan_, from, to, sign_);
      case CUFFT_R2C:
        return execute(cufft().r2c, plan_, from, to);
      case CUFFT_D2Z:
        return execute(cufft().d2z, plan_, from, to);
      case CUFFT_C2R:
        return execute(cufft().c2r, plan_, from, to);
      default:
        return execute(cufft().z2d, plan_, from, to);
    }
  }

  cufftHandle plan_ = 0;
  cufftType type_ = CUFFT_C2C;
  int sign_ = 0;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<FftLaunch> plan_fft(const FftBatch& batch) {
  auto launch = std::make_unique<CufftLaunch>();
  launch->plan(batch);
  return launch;
}

}  // namespace gridloom::device
