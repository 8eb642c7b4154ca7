#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "symmetric/address_range.hpp"
#include "symmetric/ranges.hpp"

namespace gridloom::symmetric {

/// A segment that blocks share, and which ranges of its parts are in use. Every rank keeps track of
/// all parts, so it knows where its peers' blocks lie without asking. Lists have an entry for each
/// place.
class SharedSegment {
 public:
  explicit SharedSegment(std::shared_ptr<AddressRange::Segment> segment)
      : segment_(std::move(segment)) {
    for (int place = 0; place < segment_->parts(); ++place) {
      ranges_.emplace_back(segment_->bytes(place));
    }
  }

  [[nodiscard]] const AddressRange::Segment& mapped() const { return *segment_; }
  [[nodiscard]] std::int64_t blocks() const { return blocks_; }

  /// Where the ranges start, or nothing if any part has no room.
  std::vector<std::int64_t> take(const std::vector<std::int64_t>& lengths, std::int64_t alignment) {
    std::vector<std::int64_t> starts;
    ++blocks_;
    for (Ranges& part : ranges_) {
      const auto start = part.take(lengths[starts.size()], alignment);
      if (!start) {
        give_back(starts, lengths);
        return {};
      }
      starts.push_back(*start);
    }
    return starts;
  }

  /// Returns the gaps that the ranges are now part of.
  std::vector<Ranges::Gap> give_back(const std::vector<std::int64_t>& starts,
                                     const std::vector<std::int64_t>& lengths) {
    --blocks_;
    std::vector<Ranges::Gap> gaps(starts.size());
    for (std::size_t place = 0; place < starts.size(); ++place) {
      gaps[place] = ranges_[place].give_back(starts[place], lengths[place]);
    }
    return gaps;
  }

 private:
  std::shared_ptr<AddressRange::Segment> segment_;
  std::vector<Ranges> ranges_;
  std::int64_t blocks_ = 0;
};

}  // namespace gridloom::symmetric
