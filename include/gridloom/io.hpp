// Saves and loads a distributed array as one NumPy .npy file. File axis a is global axis a.
//
// All calls are collective, fail on all ranks or on none, and return when their work is done. Every
// rank must see the same file at `path`.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include <gridloom/axes.hpp>
#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/field.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

/// What a file can hold, under NumPy's names.
enum class ElementType {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
};

/// How cells follow each other in a file. NumPy shows the same array for both.
enum class FileOrder {
  c,        ///< The last axis is the fastest.
  fortran,  ///< Axis 0 is the fastest.
};

/// What a file's header says.
struct FileInfo {
  Extents extents{};
  ElementType type = ElementType::float64;
  FileOrder order = FileOrder::c;
};

inline constexpr std::int64_t default_file_staging_bytes = std::int64_t{24} << 20;

struct SaveOptions {
  /// The default is the one nearer to the layout's order, which is the faster to write.
  std::optional<FileOrder> order{};
  /// The most host memory that the call takes for data on each rank.
  std::int64_t staging_bytes = default_file_staging_bytes;
};

struct LoadOptions {
  /// The most host memory that the call takes for data on each rank.
  std::int64_t staging_bytes = default_file_staging_bytes;
  /// Takes one record, `numpy.load(path)[index]`, of a file that has one more axis than the layout.
  std::optional<std::int64_t> index{};
  /// Takes another type too, unless that would drop fractions or imaginary parts. An integer that
  /// does not fit is refused.
  bool convert = false;
};

template <class T>
constexpr ElementType element_type_of() {
  using E = ElementType;
  if constexpr (std::is_same_v<T, bool>) {
    return E::boolean;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    constexpr int log2_bytes = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<E>(static_cast<int>(std::is_signed_v<T> ? E::int8 : E::uint8) + log2_bytes);
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return sizeof(T) == 4 ? E::float32 : E::float64;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "for other types, call the overload that takes an ElementType");
    return sizeof(T) == 8 ? E::complex64 : E::complex128;
  }
}

/// Reads a file's header, so that a layout can be made to fit it. Refuses a truncated file.
GRIDLOOM_API FileInfo inspect_file(const Context& context, const std::string& path);

namespace detail {

GRIDLOOM_API void save_field(const Context& context, const std::string& path, const Layout& layout,
                             ElementType type, Field field, const SaveOptions& options,
                             Stream stream);
GRIDLOOM_API void load_field(const Context& context, const std::string& path, const Layout& layout,
                             ElementType type, Field field, const LoadOptions& options,
                             Stream stream);

}  // namespace detail

/// Writes the owned cells of `data`, which is `count` elements in memory of the context's kind,
/// after the work in `stream`. The new file takes the place of an old one only once it is complete
/// and on storage. A path that ends like another well-known format, as in .h5, is refused.
inline void save(const Context& context, const std::string& path, const Layout& layout,
                 ElementType type, const void* data, std::size_t count,
                 const SaveOptions& options = {}, Stream stream = {}) {
  detail::save_field(context, path, layout, type, {data, count}, options, stream);
}

/// Fills the owned cells of `data`, after the work in `stream`. The file must have the layout's
/// extents and this very type, in either byte order, unless `options` allow others. Otherwise
/// nothing is written.
inline void load(const Context& context, const std::string& path, const Layout& layout,
                 ElementType type, void* data, std::size_t count, const LoadOptions& options = {},
                 Stream stream = {}) {
  detail::load_field(context, path, layout, type, {data, count}, options, stream);
}

/// `values` is a `std::span`, any other contiguous range, or an `Array` that was not made for
/// another layout.
template <class Range>
void save(const Context& context, const std::string& path, const Layout& layout,
          const Range& values, const SaveOptions& options = {}, Stream stream = {}) {
  const std::size_t count = std::size(values);
  detail::save_field(context, path, layout, element_type_of<typename Range::value_type>(),
                     {std::data(values), count, detail::layout_of(std::addressof(values))}, options,
                     stream);
}

template <class Range>
void load(const Context& context, const std::string& path, const Layout& layout, Range&& values,
          const LoadOptions& options = {}, Stream stream = {}) {
  void* const writable = std::data(values);
  const std::size_t count = std::size(values);
  detail::load_field(context, path, layout,
                     element_type_of<typename std::decay_t<Range>::value_type>(),
                     {writable, count, detail::layout_of(std::addressof(values))}, options, stream);
}

}  // namespace gridloom
