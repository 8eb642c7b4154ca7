// The GPU vendor's FFT library, without its names.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include <gridloom/stream.hpp>

namespace gridloom::device {

/// A batch of transforms of one to three axes. Cell (i, j, k) of transform b lies at
/// `b * distance + ((k * lengths[1] + j) * row + i) * stride`, counted in its side's elements.
struct FftBatch {
  enum Kind { forward, backward, from_real, to_real };

  struct Side {
    std::int64_t stride = 1;
    std::int64_t row = 1;
    std::int64_t distance = 1;
    friend bool operator==(const Side&, const Side&) = default;
  };

  Kind kind = forward;
  int real_bytes = 0;
  int axes = 1;
  /// The fastest axis first. That is the one which a real transform halves, and this its full
  /// length.
  std::array<std::int64_t, 3> lengths{1, 1, 1};
  std::int64_t count = 1;
  Side from;
  Side to;

  friend bool operator==(const FftBatch&, const FftBatch&) = default;
};

class FftLaunch {
 public:
  virtual ~FftLaunch() = default;

  [[nodiscard]] virtual std::int64_t work_bytes() const = 0;
  /// Before the first run. Launches that never overlap may share the memory.
  virtual void use_work(std::byte* work) = 0;
  /// Both addresses are aligned for complex numbers. Only a complex transform may be in place, and
  /// one to real numbers overwrites its input.
  virtual void run(const std::byte* from, std::byte* to, Stream stream) const = 0;
};

/// Loads the library if need be, and the kernels that the batch needs.
std::unique_ptr<FftLaunch> plan_fft(const FftBatch& batch);

}  // namespace gridloom::device
