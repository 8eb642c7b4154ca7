#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "group/node.hpp"
#include "symmetric/fd_socket.hpp"
#include "symmetric/pages.hpp"
#include "symmetric/ranges.hpp"

namespace gridloom::symmetric {

/// A range of addresses in which a node's shared memory is mapped, at the same offsets on each of
/// its ranks.
class AddressRange : public std::enable_shared_from_this<AddressRange> {
 public:
  /// All of a node's parts of one mapping, back to back in the order of the ranks.
  class Segment {
   public:
    Segment(std::shared_ptr<AddressRange> window, std::vector<std::int64_t> bounds);
    Segment(const Segment&) = delete;
    Segment& operator=(const Segment&) = delete;
    ~Segment();

    [[nodiscard]] int parts() const { return static_cast<int>(bounds_.size()) - 1; }
    [[nodiscard]] std::int64_t bytes() const { return bounds_.back() - bounds_.front(); }
    [[nodiscard]] std::byte* part(int place) const { return window_->base_ + bounds_[place]; }
    [[nodiscard]] std::int64_t bytes(int place) const {
      return bounds_[place + 1] - bounds_[place];
    }

   private:
    friend class AddressRange;
    std::shared_ptr<AddressRange> window_;
    std::vector<std::int64_t> bounds_;
    std::vector<int> mapped_;
  };

  /// Collective over `world`, so that all nodes fail together. So is `map`.
  AddressRange(group::Group& world, const group::Node& node, std::unique_ptr<Pages> pages);
  AddressRange(const AddressRange&) = delete;
  AddressRange& operator=(const AddressRange&) = delete;

  [[nodiscard]] std::byte* base() const { return base_; }
  [[nodiscard]] Pages& pages() const { return *pages_; }

  /// Maps parts of at least `sizes`, by place, of which this rank's has `used` bytes in use. A node
  /// that gives no sizes gets null. Every rank of the node must drop the segment between the same
  /// two calls of `map`.
  std::shared_ptr<Segment> map(const std::vector<std::int64_t>& sizes, std::int64_t used,
                               const std::string& subject);

 private:
  std::shared_ptr<Segment> lay_out(const std::vector<std::int64_t>& sizes);
  void map_arrivals(Segment& segment);

  group::Group& world_;
  const group::Node& node_;
  std::unique_ptr<Pages> pages_;
  std::unique_ptr<FdSocket> fd_socket_;
  std::vector<FdSocket::Address> addresses_;
  std::shared_ptr<std::byte> reservation_;
  std::byte* base_ = nullptr;
  std::int64_t size_ = 0;
  Ranges ranges_{0};
  int largest_node_ = 1;
};

}  // namespace gridloom::symmetric
