#pragma once

#include <cstddef>
#include <type_traits>

struct CUstream_st;
struct ihipStream_t;

namespace gridloom {

/// A GPU stream, implicit from a `cudaStream_t` or a `hipStream_t`. Host contexts ignore it.
class Stream {
 public:
  /// The default stream.
  constexpr Stream() = default;
  constexpr Stream(std::nullptr_t) {}  // NOLINT(google-explicit-constructor)

  template <class Vendor, class = std::enable_if_t<std::is_same_v<Vendor, CUstream_st> ||
                                                   std::is_same_v<Vendor, ihipStream_t>>>
  constexpr Stream(Vendor* handle) : handle_(handle) {}  // NOLINT(google-explicit-constructor)

  static constexpr Stream from_handle(void* handle) {
    Stream stream;
    stream.handle_ = handle;
    return stream;
  }

  [[nodiscard]] constexpr void* handle() const { return handle_; }

  friend constexpr bool operator==(Stream, Stream) = default;

 private:
  void* handle_ = nullptr;
};

}  // namespace gridloom
