#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <gridloom/context.hpp>
#include <gridloom/export.hpp>
#include <gridloom/field.hpp>
#include <gridloom/io.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/reduce_op.hpp>

namespace gridloom {

struct ReduceOptions {
  /// The axes to reduce over. The default is all of them.
  AxisList<int> axes{};
};

namespace detail {

struct ReduceState;

/// A `Reduce` whose element type is known only at run time. The counts of its fields are in
/// elements.
class GRIDLOOM_API UntypedReduce {
 public:
  /// Collective.
  UntypedReduce(const Context& context, const Layout& layout, ElementType type, ReduceOp op,
                const ReduceOptions& options);
  UntypedReduce(UntypedReduce&& other) noexcept;
  UntypedReduce& operator=(UntypedReduce&& other) noexcept;
  ~UntypedReduce();

  /// How this rank's result lies in memory: its own range of the other axes, one cell along the
  /// reduced ones, the field's order, and no ghosts. Ranks share cells in it, so it is for indexing
  /// and for making arrays, and not for other plans.
  [[nodiscard]] const Layout& result() const;
  /// Of the exchange of partial results.
  [[nodiscard]] PlanInfo info() const;

  void run_field(Field in, Field out, Stream stream);
  /// Waits for a result of one element, and copies it to `value` on the host.
  void fetch(Field in, void* value, Stream stream);
  /// As `refuse_call` in front_end.hpp.
  [[noreturn]] void refuse_call(const Error& error, Stream stream);

 private:
  [[nodiscard]] ReduceState& state() const;

  std::unique_ptr<ReduceState> state_;
};

}  // namespace detail

/// The sum, the least or the greatest of a field's owned cells, over some or all axes. The result
/// has the same bits for any ranks, layout, route, threads and kind of memory.
///
/// `T` is `float`, `double`, a signed integer of 32 or 64 bits or, for sums, a `std::complex`. A
/// sum of integers wraps around. Any other rounds each cell to 2^-100 of the largest or finer, adds
/// those exactly, and rounds once.
///
/// Calls are collective, and are checked and fail as those of a `Plan` do.
template <class T>
class Reduce : private detail::UntypedReduce {
 public:
  /// Collective.
  Reduce(const Context& context, const Layout& layout, ReduceOp op,
         const ReduceOptions& options = {})
      : UntypedReduce(context, layout, element_type_of<T>(), op, options) {}

  using UntypedReduce::info;
  using UntypedReduce::result;

  /// `out` is memory of the context's kind, of `result().size()` elements. On the host, returns
  /// when it is complete. On a GPU, enqueues the work in `stream`.
  void run(detail::FieldOf<const T> in, detail::FieldOf<T> out, Stream stream = {}) {
    run_field(in, out, stream);
  }

  /// For a plan over all axes. Returns the result, so on a GPU it waits for `stream`.
  [[nodiscard]] T value(detail::FieldOf<const T> in, Stream stream = {}) {
    T result{};
    fetch(in, &result, stream);
    return result;
  }
};

}  // namespace gridloom
