// What all files of one array have in common: its way between the ranks and a run of bytes.
#pragma once

#include <cstdint>
#include <optional>

#include <gridloom/io.hpp>

#include "io/call.hpp"
#include "io/elements.hpp"
#include "io/shuffle.hpp"
#include "support/file.hpp"

namespace gridloom::io {

/// The array that a call saves or loads.
struct Operand {
  const Layout& layout;
  ElementType type;
  detail::Field field;
  bool is_written;
  std::int64_t staging_bytes;
  Stream stream;

  void check(const Context& context, group::Shared& shared) const;
  [[nodiscard]] Stripes stripes(const FileInfo& info, int ranks) const;
};

/// This rank's share in moving an array to or from a file.
class Transfer {
 public:
  /// Collective. Returns after the work in the operand's stream.
  Transfer(const Call& call, const Operand& operand, const FileInfo& info);

  /// Rank 0 always does.
  [[nodiscard]] bool uses_file() const { return !stripes_.box(rank_, 0).empty(); }

  /// Collective. The first cell goes to the byte `start` of `file`, which may be null on a rank
  /// that does not use it.
  void write(const File* file, std::int64_t start);
  /// Collective. `fetch` waits for storage, and fills `cells` with those from the `first` on.
  void read(const std::function<void(std::int64_t first, std::span<std::byte> cells)>& fetch);

 private:
  /// How many cells come before this rank's stripe.
  [[nodiscard]] std::int64_t first_cell(std::int64_t round) const {
    return stripes_.offset(stripes_.box(rank_, round));
  }

  const Call& call_;
  std::byte* cells_;
  int rank_;
  const Element& element_;
  Stripes stripes_;
  std::optional<Shuffle> shuffle_;
};

}  // namespace gridloom::io
