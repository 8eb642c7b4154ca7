// One array's way to or from a .npy file, in steps that each end with all ranks agreeing on whether
// they failed.
#pragma once

#include <optional>
#include <string>

#include "io/source.hpp"
#include "io/transfer.hpp"

namespace gridloom::io {

/// Refuses a name that promises another format.
void check_suffix(const std::string& path);

class NpyWriter {
 public:
  /// For a call's checks.
  NpyWriter(const Context& context, const Operand& operand, std::optional<FileOrder> order,
            group::Shared& shared);

  /// Collective. Fills the empty file that rank 0 has made, and returns once it is on storage.
  void write(const Call& call, const std::string& absolute_path) const;

 private:
  Operand operand_;
  FileInfo info_;
};

class NpyReader {
 public:
  /// For a call's checks.
  static void check(const Context& context, const Operand& operand, const LoadOptions& options,
                    group::Shared& shared);

  /// Collective. Opens the file, and refuses it unless all its values fit. Writes no cell.
  NpyReader(const Call& call, const std::string& path, const Operand& operand,
            const LoadOptions& options);

  /// Collective.
  void read() const;

 private:
  void select(const LoadOptions& options);
  /// Fills `cells` with the file's values from the `first`, as the operand's type.
  void fetch(std::int64_t first, std::span<std::byte> cells) const;

  const Call& call_;
  Operand operand_;
  Source source_;
  /// The array as the operand has it, in the file's order.
  FileInfo info_;
  // Its cell `i` is element `start_ + i * stride_` of the file.
  std::int64_t start_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace gridloom::io
