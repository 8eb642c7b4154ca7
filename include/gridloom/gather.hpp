// Brings a distributed array, or a part of it, together on one rank or all, and spreads one out.
//
// All calls are collective, fail on all ranks or on none, and return when their work is done. They
// come after the work in `stream`, and use no workspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/field.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

inline constexpr std::int64_t default_gather_staging_bytes = std::int64_t{8} << 20;

struct GatherOptions {
  /// The rank that gets the cells, or `std::nullopt` for all.
  std::optional<int> root = 0;
  /// The cells that are wanted. The default is all.
  std::optional<Box> region{};
  /// Takes only every so many cells of each axis, from the region's first.
  Extents step{};
  /// The axes of the result, fastest first. Each rank's own affair. The default is the layout's.
  Order order{};
  /// The most host memory that the call takes for data on each rank.
  std::int64_t staging_bytes = default_gather_staging_bytes;
};

struct ScatterOptions {
  /// The rank that has the whole array.
  int root = 0;
  /// The axes of that array, fastest first. The default is the layout's.
  Order order{};
  /// The most host memory that the call takes for data on each rank.
  std::int64_t staging_bytes = default_gather_staging_bytes;
};

namespace detail {

/// Where `gather` puts its result. Those ranks that get one call this with its number of cells.
struct Destination {
  void* target;
  Field (*provide)(void* target, std::size_t cells);
};

GRIDLOOM_API void gather_field(const Context& context, const Layout& layout,
                               std::int64_t element_bytes, Field field, Destination whole,
                               const GatherOptions& options, Stream stream);
GRIDLOOM_API void scatter_field(const Context& context, const Layout& layout,
                                std::int64_t element_bytes, Field whole, Field field,
                                const ScatterOptions& options, Stream stream);

inline Destination existing(Field& whole) {
  return {&whole, [](void* target, std::size_t) { return *static_cast<Field*>(target); }};
}

/// Collective. The `text` of `root`, for a front end that makes its arrays to fit the root's.
GRIDLOOM_API std::string announce_scatter(const Context& context, const std::string& text,
                                          int root);

template <class Range>
Field field_of(const Range& values) {
  static_assert(std::is_trivially_copyable_v<typename Range::value_type>,
                "elements are moved as bytes");
  return {std::data(values), static_cast<std::size_t>(std::size(values)),
          layout_of(std::addressof(values))};
}

}  // namespace detail

/// The owned cells of all ranks' `values`, with no gaps, in host memory. It is empty off the root.
template <class Range>
std::vector<typename Range::value_type> gather(const Context& context, const Layout& layout,
                                               const Range& values,
                                               const GatherOptions& options = {},
                                               Stream stream = {}) {
  using Whole = std::vector<typename Range::value_type>;
  Whole whole;
  const auto provide = [](void* target, std::size_t cells) {
    static_cast<Whole*>(target)->resize(cells);
    return detail::field_of(*static_cast<Whole*>(target));
  };
  detail::gather_field(context, layout, sizeof(typename Range::value_type),
                       detail::field_of(values), {&whole, provide}, options, stream);
  return whole;
}

/// The same into `whole`, which has exactly that many elements, in host memory or on the context's
/// GPU. It is ignored off the root.
template <class Range>
void gather_into(const Context& context, const Layout& layout, const Range& values,
                 detail::FieldOf<typename Range::value_type> whole,
                 const GatherOptions& options = {}, Stream stream = {}) {
  detail::gather_field(context, layout, sizeof(typename Range::value_type),
                       detail::field_of(values), detail::existing(whole), options, stream);
}

/// Fills the owned cells of `values` from the root's `whole`, which has every cell and no gaps, in
/// host memory or on the context's GPU. It is ignored off the root.
template <class Range, class T = typename std::decay_t<Range>::value_type>
void scatter(const Context& context, const Layout& layout,
             std::type_identity_t<detail::FieldOf<const T>> whole, Range&& values,
             const ScatterOptions& options = {}, Stream stream = {}) {
  static_assert(std::is_same_v<decltype(std::data(values)), T*>, "the call writes the values");
  detail::scatter_field(context, layout, sizeof(T), whole, detail::field_of(values), options,
                        stream);
}

}  // namespace gridloom
