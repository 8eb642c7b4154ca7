// Orders a call after the started calls of its thread that use the same cells, in any context.
//
// Each rank decides alone, since ranks may pass different arrays. A call that is held back has not
// posted its ready signals, so no peer writes to it either. Calls wait only for earlier ones, and
// all ranks start them in the same order, so this cannot deadlock.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "executor/arguments.hpp"
#include "executor/streams.hpp"

namespace gridloom::executor {

/// What one plan's call has of its fields, from `start` to `finish`.
class Claim : public std::enable_shared_from_this<Claim> {
 public:
  /// `streams` is null on the host.
  explicit Claim(const Streams* streams);

  /// Notes the started calls that must come before a call on `fields`.
  void find_earlier(const Requirements& requirements, std::span<const Field> fields);
  /// Whether all of those are complete or, on a GPU, have been put before the work in `stream`.
  bool is_clear(Stream stream);

  /// Later calls must respect `fields`, which stay as they are until `withdraw`. On a GPU the call
  /// runs in `stream`.
  void publish(const Requirements& requirements, std::span<const Field> fields, Stream stream);
  /// The call is complete or, on a GPU, all enqueued. If it has failed, so do those behind it.
  void complete(const std::optional<Error>& error) {
    if (std::exchange(is_active_, false)) error_ = error;
  }
  /// The caller has finished it. The plan may then move to another thread.
  void withdraw();

  /// For work that is not a plan's call. Returns once the host may make `use` or, in a device
  /// context, once later work in `stream` may.
  static void await(const Resources& resources, const Use& use, Stream stream);

 private:
  struct Earlier {
    std::weak_ptr<Claim> claim;
    std::uint64_t call;
  };

  [[nodiscard]] bool conflicts_with(const Use& use) const;
  /// Whether `call` is out of the way of the host, or else can be and now is of `follower`.
  /// Throws if it has failed, and left its cells undefined.
  [[nodiscard]] bool gives_way(std::uint64_t call, std::optional<Stream> follower) const;

  const Streams* streams_;
  std::vector<Earlier> earlier_;

  // The latest call that was published.
  std::uint64_t call_ = 0;
  const Requirements* requirements_ = nullptr;
  std::span<const Field> fields_;
  Stream stream_;
  bool is_active_ = false;
  std::optional<Error> error_;
};

}  // namespace gridloom::executor
