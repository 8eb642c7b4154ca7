// Sends the rows of arrays, such as particles, each to a rank of the caller's choice.
//
// All calls are collective, fail on all ranks or on none, and return when their work is done. Their
// cost grows with a rank's rows and partners, and with the job only as a reduction's does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/field.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

struct MigrationOptions {
  /// The most host memory that a call takes for data on each rank. It must hold three rows.
  std::int64_t staging_bytes = std::int64_t{3} << 20;
};

/// Where each rank's rows go. They arrive ordered by their sender, and then as they were. Copies
/// share one table, of 4 bytes for each row.
///
/// A row is one element of an array, such as a `std::array<double, 3>`. Each array, and `ranks`,
/// may lie in host memory or on the context's GPU. Calls come after the work in `stream`.
class GRIDLOOM_API Migration {
 public:
  /// Row `i` is to go to `ranks[i]`. This moves no row yet.
  Migration(const Context& context, std::span<const int> ranks,
            const MigrationOptions& options = {}, Stream stream = {});
  // A move copies, so that none is ever empty.
  Migration(const Migration&) = default;
  Migration& operator=(const Migration&) = default;

  /// How many rows this rank starts with, and how many it ends with. Both count those that stay.
  [[nodiscard]] std::int64_t rows_before() const;
  [[nodiscard]] std::int64_t rows_after() const;

  /// Takes `rows_before()` rows to their ranks. `out` has `rows_after()`, and lies apart from `in`.
  template <class In, class Out>
  void forward(const In& in, Out&& out, Stream stream = {}) const {
    forward_rows(readable(in), writable<In>(out), sizeof *std::data(in), stream);
  }

  /// Returns a value for each row that has arrived to that row's first place.
  template <class In, class Out>
  void back(const In& in, Out&& out, Stream stream = {}) const {
    back_rows(readable(in), writable<In>(out), sizeof *std::data(in), stream);
  }

  // The same, into a new vector.
  template <class T>
  [[nodiscard]] std::vector<T> forward(const std::vector<T>& in) const {
    std::vector<T> out(rows_after());
    forward(in, out);
    return out;
  }
  template <class T>
  [[nodiscard]] std::vector<T> back(const std::vector<T>& in) const {
    std::vector<T> out(rows_before());
    back(in, out);
    return out;
  }

  // For rows whose size is known only at run time. Each array is `{pointer, rows}`.
  void forward_rows(detail::Field in, detail::Field out, std::int64_t row_bytes,
                    Stream stream = {}) const;
  void back_rows(detail::Field in, detail::Field out, std::int64_t row_bytes,
                 Stream stream = {}) const;

 private:
  struct State;

  template <class In>
  static detail::Field readable(const In& in) {
    static_assert(std::is_trivially_copyable_v<typename In::value_type>, "rows are moved as bytes");
    return {std::data(in), static_cast<std::size_t>(std::size(in))};
  }
  template <class In, class Out>
  static detail::Field writable(Out& out) {
    typename In::value_type* const rows = std::data(out);
    return {rows, static_cast<std::size_t>(std::size(out))};
  }

  std::shared_ptr<const State> state_;
};

/// Replaces each of `arrays`, as in `std::tie(positions, velocities)`, by the rows that arrive.
/// After an error they are all as they were.
template <class... T>
Migration migrate(const Context& context, std::tuple<std::vector<T>&...> arrays,
                  std::span<const int> ranks, const MigrationOptions& options = {}) {
  Migration route(context, ranks, options);
  // Braces keep the calls in order.
  arrays = std::apply([&](const auto&... in) { return std::tuple{route.forward(in)...}; }, arrays);
  return route;
}

}  // namespace gridloom
