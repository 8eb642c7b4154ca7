#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <span>

#include <gridloom/bootstrap.hpp>
#include <gridloom/error.hpp>
#include <gridloom/export.hpp>
#include <gridloom/options.hpp>
#include <gridloom/stream.hpp>

namespace gridloom {

namespace detail {
class Runtime;
struct Access;
}  // namespace detail

/// The library's version, as "major.minor.patch".
GRIDLOOM_API const char* version() noexcept;

/// A set of ranks and one kind of memory. Everything else is made from a context.
///
/// Constructors throughout the library are collective: all ranks call them in the same order, and
/// they fail on all ranks or on none. Destructors are not: objects may die in any order, even after
/// `MPI_Finalize`. Copies of a context refer to the same context, which one thread uses at a time.
/// Any thread may destroy objects. In a forked child, calls are refused and destructors do nothing.
class GRIDLOOM_API Context {
 public:
  /// Works on a private duplicate of `comm`. A device context binds to the current GPU.
  explicit Context(MPI_Comm comm, const ContextOptions& options = {});
  /// Works without MPI, which need not be initialised. Ranks on several hosts need UCX.
  explicit Context(const Bootstrap& bootstrap, const ContextOptions& options = {});

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  [[nodiscard]] Memory memory() const;

  /// The options in force, with every field filled in.
  [[nodiscard]] const ContextOptions& options() const;

  /// The size of the workspace that this context's plans share.
  [[nodiscard]] std::int64_t workspace_bytes() const;

  /// Advances the exchanges that this thread has started, without waiting.
  void progress() const;

  /// Waits for `stream`, and raises the error of any plan that failed on the GPU meanwhile.
  void synchronize(Stream stream = {}) const;

  /// Collective. Releases now what all ranks have destroyed. Afterwards the context makes nothing
  /// and its plans refuse to run; arrays that are still alive keep their contents. It waits for the
  /// GPU, and then raises the error of any plan that no call has raised yet. Without it, such an
  /// error is printed when the context is destroyed or the process exits.
  void close();

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::Runtime> runtime_;
};

namespace detail {
/// For front ends. Collective. Replaces each of `values` by its least over the ranks, and fails as
/// a constructor would if a rank is missing.
GRIDLOOM_API void take_least(const Context& context, std::span<std::int64_t> values);

/// For front ends. Collective. In place of making a context, has all ranks fail with `refusal`.
GRIDLOOM_API void refuse_on(const Bootstrap& bootstrap, const Error& refusal);
}  // namespace detail

}  // namespace gridloom
