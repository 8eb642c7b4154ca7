#include "io/journal.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <sstream>
#include <tuple>
#include <utility>

#include "support/fail.hpp"
#include "support/replacement.hpp"

namespace gridloom::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* journal_name = "checkpoint.gridloom-journal";

/// Whether a save chose that name. Someone may have edited a manifest to name a file of their own.
bool has_saves_suffix(std::string_view name) {
  constexpr std::string_view pattern = ".################.npy";
  const auto fits = [](char wanted, char c) {
    return wanted == '#' ? std::string_view("0123456789abcdef").find(c) != std::string_view::npos
                         : c == wanted;
  };
  return name.size() > pattern.size() && name.find('/') == std::string_view::npos &&
         std::ranges::equal(pattern, name.substr(name.size() - pattern.size()), fits);
}

FieldFiles present_files(const fs::path& folder) {
  const auto manifest = read_manifest(folder);
  return manifest ? files_in(*manifest) : FieldFiles{};
}

}  // namespace

std::optional<std::string> read_manifest(const fs::path& folder) {
  const fs::path path = folder / manifest_name;
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  const File file(path, File::reading);
  try {
    std::string text = file.text(max_manifest_bytes);
    files_in(text);
    return text;
  } catch (const Error& error) {
    fail(error.kind(), "{} cannot be used: {:.240}", path.string(), error.what());
  }
}

std::string new_suffix() {
  std::random_device random;
  return fmt::format(".{:08x}{:08x}.npy", random(), random());
}

Journal::Journal(fs::path folder, FieldFiles files)
    : folder_(std::move(folder)), files_(std::move(files)) {
  std::error_code error;
  if (fs::create_directories(folder_, error)) flush_folder(folder_ / "..");
  if (error) {
    fail(ErrorKind::system, "cannot make the folder {}: {}", folder_.string(), error.message());
  }
  present_files(folder_);  // A folder with another program's manifest gets no journal.
  File journal(folder_ / journal_name, File::updating);
  if (try_lock(journal.descriptor(), F_WRLCK) == Lock::held_by_another || !journal.is_in_place()) {
    fail(ErrorKind::invalid_state, "another job is saving to {}", folder_.string());
  }
  listed_ = journal.text(max_manifest_bytes);
  journal_ = std::move(journal);
  try {
    begin();
  } catch (...) {
    close();
    throw;
  }
}

void Journal::begin() {
  const FieldFiles old = present_files(folder_);
  std::ignore = remove_all_but(old);  // What killed saves have left takes room.

  // Each name starts a line, since a kill may have cut the last one short.
  std::string lines;
  for (const FieldFiles* set : {&old, &std::as_const(files_)}) {
    for (const auto& [name, file] : *set) lines += "\n" + file;
  }
  journal_->write(std::ssize(listed_), std::as_bytes(std::span(lines)));
  listed_ += lines;
  journal_->flush();

  for (const auto& [name, file] : files_) {
    const fs::path path = folder_ / file;
    if (!Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {
      fail_to("make " + path.string());
    }
  }
  flush_folder(folder_);
}

void Journal::commit(const std::string& manifest) {
  // Without locks, another job's save may have taken these for a killed one's.
  for (const auto& [name, file] : files_) {
    if (access((folder_ / file).c_str(), F_OK) != 0) fail_to("find " + file + " again");
  }
  replace_text(folder_ / manifest_name, manifest);
  close();
}

bool Journal::remove_all_but(const FieldFiles& kept) const {
  bool are_all_gone = true;
  std::istringstream lines(listed_);
  for (std::string file; std::getline(lines, file);) {
    const auto is_its = [&](const auto& field) { return field.second == file; };
    if (!has_saves_suffix(file) || std::ranges::any_of(kept, is_its)) continue;
    if (unlink((folder_ / file).c_str()) != 0 && errno != ENOENT) are_all_gone = false;
  }
  return are_all_gone;
}

void Journal::close() noexcept {
  try {
    if (journal_ && remove_all_but(present_files(folder_))) {
      unlink((folder_ / journal_name).c_str());
    }
  } catch (...) {  // Without the manifest, no file is known to be unused.
  }
  journal_.reset();
}

}  // namespace gridloom::io
