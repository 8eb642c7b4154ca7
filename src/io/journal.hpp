#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/manifest.hpp"
#include "support/file.hpp"

namespace gridloom::io {

/// The text of the manifest in `folder`, if there is one. Refuses one that cannot be read.
std::optional<std::string> read_manifest(const std::filesystem::path& folder);

/// Names that no earlier save has used: NAME.RANDOM.npy.
std::string new_suffix();

/// One save's hold on a checkpoint's folder, on rank 0.
///
/// The new fields go to new files, and replacing the manifest is the one step that changes the
/// checkpoint. A locked file lists the old and the new files before any is made, so that this save,
/// or the next if this one is killed, can remove those that the manifest does not name, and no
/// others.
class Journal {
 public:
  /// Makes the folder if need be, and `files` in it, empty.
  Journal(std::filesystem::path folder, FieldFiles files);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { close(); }

  /// The files must be on storage by now.
  void commit(const std::string& manifest);

 private:
  void begin();
  /// Says whether all that the journal lists beside `kept` are gone.
  [[nodiscard]] bool remove_all_but(const FieldFiles& kept) const;
  /// Leaves what it cannot remove to the next save.
  void close() noexcept;

  std::filesystem::path folder_;
  FieldFiles files_;
  std::optional<File> journal_;
  std::string listed_;
};

}  // namespace gridloom::io
