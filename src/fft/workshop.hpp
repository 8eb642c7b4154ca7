#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "exchange/site.hpp"
#include "fft/engine.hpp"
#include "fft/problem.hpp"

namespace gridloom::fft {

/// Private memory of the context's kind, sized while planning and allocated once at its end.
class Scratch {
 public:
  void need(std::int64_t bytes);
  /// Makes room for `lanes` threads, and returns how much that took.
  std::int64_t allocate(const exchange::Site& site, int lanes);

  [[nodiscard]] std::byte* data(int lane = 0) const { return memory_.get() + lane * bytes_; }

 private:
  std::int64_t bytes_ = 0;
  device::Buffer memory_;
};

/// What the local work of one plan shares, and the choices that differ between host and GPU.
class Workshop {
 public:
  Workshop(exchange::Site& site, std::string name, const Problem& problem, const Order& field_order,
           std::int64_t pencil_bytes, std::unique_ptr<Engine> engine);

  [[nodiscard]] exchange::Site& site() const { return site_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Engine& engine() const { return *engine_; }

  /// The order in which data is best kept where `axes` are transformed.
  [[nodiscard]] Order order_for(const AxisList<int>& axes, std::optional<int> fastest = {}) const;
  /// The order in which it is best delivered from the transforms along `done` to those along
  /// `next`.
  [[nodiscard]] Order arrival_order(const AxisList<int>& done, const AxisList<int>& next) const;
  /// A block for a tile that is being worked on.
  [[nodiscard]] Block buffer_for(const AxisList<int>& axes, const Extents& extents,
                                 bool is_complex) const;

  /// How much is transformed at a time.
  [[nodiscard]] std::int64_t tile_bytes() const;
  /// How much a staged exchange moves at a time. It is the same on all ranks.
  [[nodiscard]] std::int64_t slice_bytes() const;

  /// A copy by one thread. `bytes_per_call` chooses the host's kind of stores.
  [[nodiscard]] std::unique_ptr<copy::Batches> copy(const Block& from, const Block& to,
                                                    std::int64_t bytes_per_call);

  /// Collective. What `make` returns, which does not communicate, unless it fails on any rank.
  template <class Make>
  auto together(const Make& make) const {
    std::optional<decltype(make())> made;
    group::all_or_none(site_.world, name_, [&] { made.emplace(make()); });
    return *std::move(made);
  }

  /// Ends planning. Returns the bytes that it allocated.
  std::int64_t allocate();

  /// A tile ends in the first. One whose type changes begins in the second.
  std::array<Scratch, 2> tiles;
  /// One is filled while the other is exchanged.
  std::array<Scratch, 2> slices;

 private:
  exchange::Site& site_;
  std::string name_;
  const Problem& problem_;
  Order field_order_;
  std::int64_t pencil_bytes_;
  std::unique_ptr<Engine> engine_;
  copy::ThreadPool one_thread_{1};
};

}  // namespace gridloom::fft
