#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

namespace detail {

/// An `Array` without its element type.
class GRIDLOOM_API Allocation {
 public:
  Allocation(const Context& context, std::int64_t count, std::int64_t element_bytes);
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation(std::move(other)).swap(*this);
    return *this;
  }
  ~Allocation() = default;

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::int64_t count() const { return count_; }

  /// Copies `count` elements, which must be all of them, between this memory and the host's.
  void copy(void* to, const void* from, std::size_t count, Stream stream) const;

 private:
  friend struct Access;
  struct Owner;

  void swap(Allocation& other) noexcept {
    owner_.swap(other.owner_);
    std::swap(data_, other.data_);
    std::swap(count_, other.count_);
  }

  std::shared_ptr<Owner> owner_;
  void* data_ = nullptr;
  std::int64_t count_ = 0;
};

}  // namespace detail

template <class T>
class Window;

/// Symmetric memory of the context's kind, zeroed. Peers write straight into it, so an exchange
/// that ends in an `Array` passes over memory once. It converts to a `std::span`.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>, "elements are moved as bytes");
  static_assert(alignof(T) <= 256, "arrays are aligned to 256 bytes");

 public:
  using value_type = T;

  /// Collective. A call that expects another layout refuses the array, unless the call is in place
  /// or the array is passed as a `std::span`.
  Array(const Context& context, const Layout& layout)
      : allocation_(context, layout.size(), sizeof(T)), layout_(layout) {}
  /// Collective. The count may differ between ranks. The array suits any layout that fits in it.
  Array(const Context& context, std::int64_t count) : allocation_(context, count, sizeof(T)) {}

  [[nodiscard]] T* data() { return static_cast<T*>(allocation_.data()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(allocation_.data()); }
  [[nodiscard]] std::int64_t size() const { return allocation_.count(); }
  /// What it was made for, or null if it was made from a count.
  [[nodiscard]] const Layout* layout() const { return layout_ ? &*layout_ : nullptr; }

  // As with `data()`, only a host array's elements may be touched from the host.
  T& operator[](std::int64_t index) { return data()[index]; }
  const T& operator[](std::int64_t index) const { return data()[index]; }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size(); }

  /// Fills the whole array from host memory, after the work in `stream`, and waits until it has.
  void copy_from(std::span<const T> host, Stream stream = {}) {
    allocation_.copy(data(), host.data(), host.size(), stream);
  }

  /// Copies the whole array to host memory, after the work in `stream`, and waits until it has.
  void copy_to(std::span<T> host, Stream stream = {}) const {
    allocation_.copy(host.data(), data(), host.size(), stream);
  }

 private:
  friend class Window<T>;
  detail::Allocation allocation_;
  std::optional<Layout> layout_;
};

}  // namespace gridloom
