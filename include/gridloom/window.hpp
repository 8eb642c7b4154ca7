#pragma once

#include <cstdint>
#include <memory>

#include <gridloom/array.hpp>
#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/field.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

struct WindowOptions {
  /// How many signals each rank has. They start at 0.
  int signals = 1;
};

/// One of a rank's signals, and a value for it: `{.index = 0, .value = step}`.
struct Signal {
  /// A number with no default. Signals keep their values, so each use needs a higher one.
  class Value {
   public:
    constexpr Value(std::uint64_t number) : number_(number) {}
    constexpr operator std::uint64_t() const { return number_; }

    constexpr Value& operator+=(std::uint64_t amount) { return *this = number_ + amount; }
    constexpr Value& operator++() { return *this += 1; }
    constexpr Value operator++(int) { return ++*this - 1; }

   private:
    std::uint64_t number_;
  };

  int index = 0;
  Value value;
};

namespace detail {

/// A `Window` without its element type.
class GRIDLOOM_API RawWindow {
 public:
  RawWindow(const Context& context, const Allocation& array, std::int64_t element_bytes,
            const WindowOptions& options);
  RawWindow(RawWindow&& other) noexcept;
  RawWindow& operator=(RawWindow&& other) noexcept;
  ~RawWindow();

  [[nodiscard]] void* peer(int rank) const;
  void put(int rank, std::int64_t offset, Field from, const Signal* signal, Stream stream);
  void wait(Signal signal, Stream stream);
  void barrier(Stream stream);

 private:
  struct State;
  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace detail

/// One-sided access to every rank's part of an `Array`.
///
/// In a host context the calls act at once, and in a device context they are ordered in `stream`.
/// Ranks whose memory is mapped here can always be reached. For the others, a transport that cannot
/// do a call raises `ErrorKind::unsupported`.
template <class T>
class Window {
 public:
  /// Collective. The window keeps the array's memory alive.
  Window(const Context& context, Array<T>& array, const WindowOptions& options = {})
      : raw_(context, array.allocation_, sizeof(T), options) {}

  /// `rank`'s part of the array, or null if it is not mapped here.
  [[nodiscard]] T* peer(int rank) const { return static_cast<T*>(raw_.peer(rank)); }

  /// Writes `from`, which lies in an `Array` of the context, into `rank`'s part from element
  /// `offset` on. Afterwards `from` may be changed. The target may read it after a `barrier`.
  void put(int rank, std::int64_t offset, detail::FieldOf<const T> from, Stream stream = {}) {
    raw_.put(rank, offset, from, nullptr, stream);
  }

  /// The same, and once this data is there, sets one of `rank`'s signals. `from` may be empty.
  void put_signal(int rank, std::int64_t offset, detail::FieldOf<const T> from, Signal signal,
                  Stream stream = {}) {
    raw_.put(rank, offset, from, &signal, stream);
  }

  /// Waits until one of this rank's signals is at least `signal.value`. On a GPU a timeout is
  /// raised by the next `wait` or `Context::synchronize`; the work behind the wait still runs, and
  /// the window's later waits fail too.
  void wait(Signal signal, Stream stream = {}) { raw_.wait(signal, stream); }

  /// Collective. Waits for all ranks, and for all their puts and stores into this window.
  void barrier(Stream stream = {}) { raw_.barrier(stream); }

 private:
  detail::RawWindow raw_;
};

}  // namespace gridloom
