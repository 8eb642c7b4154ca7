// How calls take their fields. Programs never name these types.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>

namespace gridloom {

class Layout;
template <class T>
class Array;

namespace detail {

/// One field of a call, without its element type.
struct Field {
  const void* data = nullptr;
  std::size_t count = 0;
  /// What the memory was made for, if that is known. Unless a call is in place, it refuses another
  /// layout than its own.
  const Layout* layout = nullptr;
};

template <class T>
const Layout* layout_of(const Array<T>* array) {
  return array->layout();
}
inline const Layout* layout_of(const void* /*other*/) { return nullptr; }

/// Memory that is still there after the statement that names it.
template <class Values>
concept Lasting = std::is_lvalue_reference_v<Values> || std::ranges::borrowed_range<Values> ||
    (!std::ranges::range<Values> && std::is_trivially_destructible_v<Values>);

template <class Values, class T, bool started>
concept ElementsOf = std::convertible_to<Values, std::span<T>> &&(Lasting<Values> || !started);

template <class First, class T>
concept PointerTo = std::constructible_from<std::span<T>, First, std::size_t>;

/// An `Array`, a `std::span`, whatever converts to one, or `{pointer, count}`. It differs from a
/// span in that two pointers do not make one, since `{u, v}` means two fields. A call that is only
/// `started` takes no temporary that owns its elements.
template <class T, bool started = false>
struct FieldOf : Field {
  FieldOf() = default;

  template <ElementsOf<T, started> Values>
  FieldOf(Values&& values) {  // NOLINT(bugprone-forwarding-reference-overload)
    layout = layout_of(std::addressof(values));
    const std::span<T> span = std::forward<Values>(values);
    data = span.data();
    count = span.size();
  }

  template <PointerTo<T> First, std::convertible_to<std::int64_t> Count>
  FieldOf(First first, Count elements)
      : Field{std::to_address(first), elements > 0 ? static_cast<std::size_t>(elements) : 0} {}
};

/// The fields of one call, as a view of the caller's list.
class Fields {
 public:
  /// `One` is a `Field` or a `std::span`.
  template <class One>
  Fields(const One* list, std::size_t count)
      : list_(list), count_(count), get_([](const void* all, std::size_t i) -> Field {
          const One& one = static_cast<const One*>(all)[i];
          if constexpr (std::derived_from<One, Field>) {
            return one;
          } else {
            return {one.data(), one.size()};
          }
        }) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  Field operator[](std::size_t i) const { return get_(list_, i); }

 private:
  const void* list_;
  std::size_t count_;
  Field (*get_)(const void*, std::size_t);
};

}  // namespace detail
}  // namespace gridloom
