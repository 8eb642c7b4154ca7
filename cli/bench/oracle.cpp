#include "bench/oracle.hpp"

#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "bench/element.hpp"
#include "support/text.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

template <class T>
T value_of(std::int64_t key) {
  std::uint64_t hash = static_cast<std::uint64_t>(key + 1) * 0x9e3779b97f4a7c15;
  hash ^= hash >> 32;  // Short elements keep the low bits, which must depend on all of the key.
  if constexpr (std::is_same_v<T, Bytes16>) {
    return {hash, ~hash};
  } else {
    return static_cast<T>(hash);
  }
}

std::int64_t wrapped(std::int64_t index, std::int64_t size) { return (index % size + size) % size; }

/// Offers each element of `box` and its right value to `accept`, and returns the first cell that
/// it declines, or an empty list. Only the start of each row costs any division.
template <class T, class Accept>
Extents scan(const Layout& layout, const Box& box, int field, T* data, Accept accept) {
  if (layout.size() == 0) return {};
  const Extents& n = layout.extents();
  const Extents key_strides{1, n[0], n[0] * n[1]};
  const int fast = layout.order()[0];
  const int middle = layout.order()[1];
  const int slow = layout.order()[2];
  const std::int64_t length = box.extent(fast);
  const std::int64_t key_stride = key_strides[fast];
  const std::int64_t period = n[fast] * key_stride;

  Extents cell = box.lo;
  for (cell[slow] = box.lo[slow]; cell[slow] < box.hi[slow]; ++cell[slow]) {
    for (cell[middle] = box.lo[middle]; cell[middle] < box.hi[middle]; ++cell[middle]) {
      const std::int64_t row_key = field * n[0] * n[1] * n[2] +
                                   wrapped(cell[slow], n[slow]) * key_strides[slow] +
                                   wrapped(cell[middle], n[middle]) * key_strides[middle];
      std::int64_t key = wrapped(cell[fast], n[fast]) * key_stride;
      T* const row = data + layout.index(cell);
      for (std::int64_t i = 0; i < length; ++i) {
        if (!accept(row[i], value_of<T>(row_key + key))) {
          cell[fast] += i;
          return cell;
        }
        key += key_stride;
        if (key == period) key = 0;
      }
    }
  }
  return {};
}

Box with_ghosts(const Layout& layout) {
  Box box = layout.box();
  for (int a = 0; a < layout.halo().size(); ++a) {
    box.lo[a] -= layout.halo()[a];
    box.hi[a] += layout.halo()[a];
  }
  return box;
}

}  // namespace

void Oracle::fill(const Layout& layout, std::span<std::byte> memory) const {
  with_element(element_bytes, [&]<class T>() {
    scan(layout, layout.box(), field, elements_of<T>(memory).data(), [](T& element, T value) {
      element = value;
      return true;
    });
  });
}

void Oracle::check(const Layout& layout, std::span<std::byte> memory,
                   const std::string& culprit) const {
  const Extents wrong = with_element(element_bytes, [&]<class T>() {
    return scan(layout, with_ghosts(layout), field, elements_of<T>(memory).data(),
                [](const T& element, T value) { return element == value; });
  });
  if (wrong.empty()) return;
  throw std::runtime_error(fmt::format("{} left a wrong value in cell {} of field {} on rank {}",
                                       culprit, gridloom::to_string(wrong), field, world::rank()));
}

}  // namespace gridloom::cli
