#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "device/runtime.hpp"
#include "kernels/gpu/tasks.hpp"
#include "kernels/gpu_fft/launch.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {

/// The bytes of a Table, on the host.
class TableMaker {
 public:
  /// No values make no array, and equal arrays are kept once.
  template <class T>
  Offset<T> add(const std::vector<T>& values) {
    if (values.empty()) return {};
    const auto added = std::as_bytes(std::span(values));
    for (const std::int32_t start : starts_) {
      const auto known = std::span(bytes_).subspan(start);
      if (known.size() >= added.size() && std::ranges::equal(added, known.first(added.size()))) {
        return {start};
      }
    }
    const std::int64_t start = std::ssize(bytes_);
    if (start >= 2 * gib) fail(ErrorKind::unsupported, "an FFT's table has more than 2 GiB");
    bytes_.insert(bytes_.end(), added.begin(), added.end());
    bytes_.resize(round_up(std::ssize(bytes_), 16));
    return {starts_.emplace_back(static_cast<std::int32_t>(start))};
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
  std::vector<std::int32_t> starts_;
};

/// Keeps what a plan's kernels read, in device memory.
class Tables {
 public:
  template <class T>
  const std::byte* add(const std::vector<T>& values) {
    bytes_ += values.size() * sizeof(T);
    return buffers_.emplace_back(gpu::upload(values.data(), values.size() * sizeof(T))).get();
  }

  Table add(const TableMaker& table) {
    return {add(table.bytes()), static_cast<std::uint32_t>(table.bytes().size())};
  }

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  std::vector<device::Buffer> buffers_;
  std::int64_t bytes_ = 0;
};

}  // namespace gridloom::kernels::gpu_fft
