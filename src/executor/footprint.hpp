// Which memory a call reads and writes, so that calls which share none can overlap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "geometry/placement.hpp"

namespace gridloom::executor {

/// The span that one side of a call needs, and the cells of it that the call touches.
struct Footprint {
  /// No span at all.
  Footprint() = default;
  /// The owned cells.
  Footprint(const geometry::Placement& stored, std::int64_t bytes_each)
      : placement(stored), element_bytes(bytes_each), cells{stored.box()} {}

  [[nodiscard]] std::int64_t elements() const { return placement ? placement->size() : 0; }
  [[nodiscard]] std::int64_t bytes() const { return elements() * element_bytes; }

  std::optional<geometry::Placement> placement;
  std::int64_t element_bytes = 0;
  std::vector<Box> cells;  ///< In global coordinates.
};

/// One span of a call.
struct Use {
  Use(const void* span, const Footprint& touched, bool writes)
      : Use(span, touched.bytes(), writes) {
    footprint = &touched;
  }
  /// Of every byte.
  Use(const void* span, std::int64_t length, bool writes)
      : start(reinterpret_cast<std::intptr_t>(span)), bytes(length), is_written(writes) {}

  std::intptr_t start;
  std::int64_t bytes;
  bool is_written;
  const Footprint* footprint = nullptr;
};

/// Whether the spans share a byte, touched or not.
bool overlap(const Use& a, const Use& b);

/// Whether one may write what the other touches. It can err, towards true, only if both have
/// footprints and those are stored in different ways.
bool conflict(const Use& a, const Use& b);

}  // namespace gridloom::executor
