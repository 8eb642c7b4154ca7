// The operations on a GPU's tile, behind which stands the vendor's library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <gridloom/fft.hpp>

#include "geometry/view.hpp"

namespace gridloom::kernels {

/// A block of real or complex numbers in memory. It is counted in those, from its first one.
struct TypedView {
  Extents extents;
  Extents strides;
  int real_bytes = 0;
  bool is_complex = false;

  bool operator==(const TypedView&) const = default;

  [[nodiscard]] std::int64_t element_bytes() const { return real_bytes * (is_complex ? 2 : 1); }
  [[nodiscard]] geometry::View view() const { return {0, strides}; }
  [[nodiscard]] std::int64_t offset_of(const Extents& cell) const {
    return view().at(cell).offset * element_bytes();
  }
  /// From its first element to the end of its last.
  [[nodiscard]] std::int64_t bytes() const {
    return geometry::reach(extents, view()) * element_bytes();
  }
};

/// One step of the work on a tile.
struct Operation {
  /// Fourier along one or two, or else a cosine or sine along the only one. If the blocks differ
  /// in type, the first is the real axis. With none, the operation multiplies by `factor`.
  AxisList<int> axes{};
  Basis basis = Basis::fourier;
  bool is_forward = true;
  double factor = 1;
  /// If there is one, only this part of the block is multiplied.
  std::optional<Box> part{};

  TypedView from{};
  TypedView to{};
  bool in_place = false;
  /// Whether these are parts of a large array, and not of a tile's buffer.
  bool reads_array = false;
  bool writes_array = false;
  /// Whether `from` must be left as it is.
  bool preserves = false;
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  /// Both addresses are multiples of `alignment`.
  virtual void run(const std::byte* from, std::byte* to, Stream stream) const = 0;

  static constexpr std::uintptr_t alignment = 16;
};

/// Serves one plan, and outlives its kernels.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Null if the operation touches an array in a way that the engine cannot. The tile
  /// then goes through a buffer.
  virtual std::unique_ptr<Kernel> plan(const Operation& operation) = 0;
  /// All kernels have been planned. Allocates what they share, and returns its size.
  virtual std::int64_t allocate() = 0;
};

std::unique_ptr<Engine> make_gpu_engine();

}  // namespace gridloom::kernels
