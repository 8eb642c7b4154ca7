#include "io/source.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "io/elements.hpp"
#include "support/digest.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/text.hpp"

namespace gridloom::io {
namespace {

constexpr const char* sharing_rule = "the path must be on a file system that all ranks share";

/// As many of them as the file has.
std::string bytes_at(const File& file, std::int64_t offset, std::int64_t count) {
  std::string bytes(std::min(count, file.size() - offset), '\0');
  file.read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void require_fitting_size(const File& file, const Header& header) {
  const std::int64_t needed = header.data_offset + header.data_bytes;
  if (file.size() == needed) return;
  // NumPy can append further arrays.
  if (file.size() > needed && bytes_at(file, needed, std::ssize(magic)) == magic) return;
  refuse("the file is {}: it has {} bytes, and its shape {} of {} needs {}",
         file.size() < needed ? "truncated" : "too long", file.size(),
         to_string(header.info.extents), element_of(header.info.type).name, needed);
}

bool is_on_local_storage(const File& file) {
  constexpr std::uint32_t zfs = 0x2FC12FC1;
  constexpr std::uint32_t local[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC,      TMPFS_MAGIC,     RAMFS_MAGIC,
                                     OVERLAYFS_SUPER_MAGIC, SQUASHFS_MAGIC,  zfs};
  struct statfs system {};
  return fstatfs(file.descriptor(), &system) == 0 &&
         std::ranges::count(local, static_cast<std::uint32_t>(system.f_type)) > 0;
}

/// Ranks that get the same number have opened one file. Nodes that were set up alike can give their
/// own files equal inodes and times, so on local storage the host counts too.
std::uint64_t identity_of(const File& file) {
  const struct stat& status = file.status();
  std::string host;
  if (is_on_local_storage(file)) {
    std::ifstream("/proc/sys/kernel/random/boot_id") >> host;
    host += fmt::format(" {}", status.st_dev);
  }
  return digest(fmt::format("{} {} {} {}.{}", host, status.st_ino, status.st_size,
                            status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
}

std::uint64_t digest_of(const File& file) {
  std::uint64_t all = 0;
  for (std::int64_t offset = 0; offset < file.size(); offset += mib) {
    all = digest(std::to_string(all) + bytes_at(file, offset, mib));
  }
  return all;
}

}  // namespace

Header read_header(const File& file) {
  const Header header = parse_header(bytes_at(file, 0, max_header_bytes));
  require_fitting_size(file, header);
  return header;
}

File open_shared(const std::string& path, File::Mode mode) {
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) {
    fail(ErrorKind::mismatch, "rank 0 sees {}, but this rank does not; {}", path, sharing_rule);
  }
  return {path, mode};
}

Source::Source(const Call& call, const std::string& path) : call_(call) {
  std::string start;
  call.on_root([&] {
    path_ = std::filesystem::absolute(path);
    file_.emplace(path_, File::reading);
    start = bytes_at(*file_, 0, read_header(*file_).data_offset);
  });
  path_ = call.world().broadcast(path_, 0);
  header_ = parse_header(call.world().broadcast(start, 0));
}

void Source::open_everywhere(bool is_needed) {
  call_.on_storage([&] {
    if (file_ || (!is_needed && access(path_.c_str(), R_OK) != 0)) return;
    file_ = open_shared(path_, File::reading);
  });
  require_same_bytes();
}

void Source::require_same_bytes() const {
  constexpr std::uint64_t none = 0;
  group::Group& world = call_.world();
  std::uint64_t mine = none;
  call_.on_storage([&] { mine = file_ ? identity_of(*file_) : none; });
  const std::vector<std::uint64_t> identities = world.gather(mine);
  const auto is_roots = [&](std::uint64_t one) { return one == identities[0] || one == none; };
  if (std::ranges::all_of(identities, is_roots)) return;

  // They may be true copies, as on the nodes' own disks. The first rank to have each reads it all.
  const bool reads =
      mine != none && std::ranges::find(identities, mine) == identities.begin() + world.rank();
  std::uint64_t contents = 0;
  call_.on_storage([&] { contents = reads ? digest_of(*file_) : 0; });
  const std::uint64_t roots = world.gather(contents)[0];
  call_.on_all([&] {
    if (!reads || contents == roots) return;
    fail(ErrorKind::mismatch,
         "this rank and rank 0 see different files at {}; {}, and no job may replace it meanwhile",
         path_, sharing_rule);
  });
}

}  // namespace gridloom::io
