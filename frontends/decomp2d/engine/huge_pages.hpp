// Asks the kernel for huge pages under the program's arrays, which never changes their contents.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <set>
#include <span>

#include "field.hpp"

namespace gridloom::decomp2d {

class HugePages {
 public:
  explicit HugePages(bool are_wanted) : are_wanted_(are_wanted) {}

  /// For an output, if it has never been touched. Programs allocate their pencils for each use, and
  /// small pages then cost more in faults than the copy does.
  void prefer_if_fresh(const Field& field) const {
    const std::span<std::byte> pages = pages_in(field);
    unsigned char status = 0;
    if (pages.empty() || mincore(pages.data(), 1, &status) != 0 || (status & 1) != 0) return;
    madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
  }

  /// For an array that is read across its planes, which takes a page for each. Moving it costs
  /// about one copy, so only the first few addresses get that, once each.
  void move_once(const Field& field) {
    constexpr int collapse = 25;  // MADV_COLLAPSE, which older headers lack.
    constexpr std::size_t most_arrays = 32;
    const std::span<std::byte> pages = pages_in(field);
    if (pages.empty() || moved_.size() == most_arrays || !moved_.insert(pages.data()).second)
      return;
    madvise(pages.data(), pages.size(), collapse);
  }

 private:
  /// The huge pages that would hold nothing but `field`.
  [[nodiscard]] std::span<std::byte> pages_in(const Field& field) const {
    constexpr std::size_t huge_page = 2 << 20;
    if (!are_wanted_ || !field.is_contiguous()) return {};
    void* start = field.address;
    auto bytes = static_cast<std::size_t>(field.cells() * field.element.bytes());
    if (std::align(huge_page, huge_page, start, bytes) == nullptr) return {};
    return {static_cast<std::byte*>(start), bytes / huge_page * huge_page};
  }

  bool are_wanted_;
  std::set<const std::byte*> moved_;
};

}  // namespace gridloom::decomp2d
