#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "group/retire_list.hpp"

namespace gridloom::symmetric {

/// One collective allocation: a part on every rank, zeroed, and aligned to 256 bytes.
class HeapBlock {
 public:
  virtual ~HeapBlock() = default;

  /// This rank's part.
  [[nodiscard]] virtual std::byte* data() const = 0;
  /// Where `rank`'s part is mapped here, or null.
  [[nodiscard]] virtual std::byte* part(int rank) const = 0;

  /// All ranks have retired it. Unlike the destructor, this may take the memory from under peers.
  virtual void release() {}
};

/// Memory that some of the other ranks can write.
///
/// A rank names a place in its heap by an *offset*, which a peer adds to its `window` on that rank.
/// So an announcement is one word, and a kernel needs no table to follow it.
class Heap {
 public:
  explicit Heap(group::RetireList& retire_list) : retire_list_(retire_list) {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  virtual ~Heap() = default;

  /// Collective; sizes may differ between ranks. Dropping the block retires it, and the retire list
  /// releases it. `subject` opens any error.
  std::shared_ptr<HeapBlock> allocate(std::int64_t bytes, const std::string& subject);

  /// The offset of a range that lies within this rank's part of one block.
  [[nodiscard]] std::optional<std::int64_t> offset_of(const std::byte* start,
                                                      std::int64_t bytes) const;

  /// Collective. Frees what dropping a block could not free alone.
  virtual void trim() {}

  /// The ranks whose heaps are mapped here, rising, this one included. They map this one too.
  [[nodiscard]] virtual const std::vector<int>& mapped_ranks() const = 0;
  /// Where offset 0 of `rank`'s heap is mapped here, or null.
  [[nodiscard]] virtual std::byte* window(int rank) const = 0;

 private:
  virtual std::shared_ptr<HeapBlock> make_block(std::int64_t bytes, const std::string& subject) = 0;
  [[nodiscard]] virtual const std::byte* own_window() const = 0;

  group::RetireList& retire_list_;
  std::map<const std::byte*, std::int64_t> parts_;
};

}  // namespace gridloom::symmetric
