#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <gridloom/box.hpp>
#include <gridloom/options.hpp>

#include "geometry/decomposition.hpp"
#include "geometry/section.hpp"
#include "geometry/view.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace gridloom::geometry {

/// A decomposition, and how one rank's box lies in its memory: the data behind a Layout.
class Placement {
 public:
  /// Refuses options that are wrong, and fills in those that are left out.
  Placement(std::shared_ptr<const Decomposition> decomposition, int rank,
            const LayoutOptions& options);

  [[nodiscard]] const Decomposition& decomposition() const { return *decomposition_; }
  [[nodiscard]] const std::shared_ptr<const Decomposition>& shared_decomposition() const {
    return decomposition_;
  }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const LayoutOptions& options() const { return options_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

  /// The view of `cells`, owned or ghost, in global coordinates.
  [[nodiscard]] View view(const Box& cells) const;

  // These two keep the root.
  [[nodiscard]] Placement with(const LayoutOptions& options) const;
  /// Options that are left out stay as they are on the axes that remain.
  [[nodiscard]] Placement section(const AxisList<Selection>& selections,
                                  LayoutOptions options) const;

  /// The decomposition that this one was first selected from, or itself.
  [[nodiscard]] const Decomposition& root() const { return *root_; }
  /// For each axis, which of the root's that is.
  [[nodiscard]] const AxisList<int>& root_axes() const { return root_axes_; }
  /// Whether the two roots have the same boxes.
  [[nodiscard]] bool shares_decomposition(const Placement& other) const;

  /// What all ranks share: everything but the rank and its padding.
  [[nodiscard]] std::string describe_shared() const;

 private:
  std::shared_ptr<const Decomposition> decomposition_;
  int rank_;
  LayoutOptions options_;
  Box box_;
  View owned_;
  std::int64_t size_ = 0;
  std::shared_ptr<const Decomposition> root_;
  AxisList<int> root_axes_;
};

/// `list`, or `axes` times `fallback` if it is empty. Refuses any other length.
template <class T>
AxisList<T> per_axis(const char* name, const AxisList<T>& list, int axes, T fallback) {
  if (list.empty()) return AxisList<T>::filled(axes, fallback);
  if (list.size() != axes) {
    refuse("{} = {} must have {} entries, one for each axis", name, to_string(list), axes);
  }
  return list;
}

/// Refuses a list that names an axis twice, or one that does not exist.
void check_distinct_axes(const char* name, const AxisList<int>& list, int axes);

/// {0, 1, ...}
Order natural_order(int axes);

}  // namespace gridloom::geometry
