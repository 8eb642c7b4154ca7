#include <gridloom/checkpoint.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "io/journal.hpp"
#include "io/npy.hpp"

namespace gridloom::io {
namespace {

using detail::NamedField;

/// Leaves room for a file's suffix within NAME_MAX.
constexpr std::size_t longest_name = 200;

/// Runs `action`, and names the field in any error.
template <class Action>
void for_field(const NamedField& field, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    fail(error.kind(), "field \"{}\": {}", field.name, error.what());
  }
}

/// Sorts them, so that ranks may list them in any order.
void check_names(std::vector<NamedField>& fields, group::Shared& shared) {
  std::ranges::sort(fields, {}, &NamedField::name);
  std::string names;
  for (const NamedField& field : fields) {
    if (field.name.size() > longest_name) {
      refuse("a field's name has {} bytes, and the limit is {}", field.name.size(), longest_name);
    }
    check_component("a field's name", field.name);
    names += fmt::format("\"{}\" ", field.name);
  }
  const auto twice = std::ranges::adjacent_find(fields, {}, &NamedField::name);
  if (twice != fields.end()) refuse("two fields are named \"{}\"", twice->name);
  shared.add("fields", names);
}

Operand operand_of(const NamedField& field, bool is_written, std::int64_t staging_bytes,
                   Stream stream) {
  return {field.layout, field.type, field.field, is_written, staging_bytes, stream};
}

void require_fields(const FieldFiles& files, const std::vector<NamedField>& fields) {
  for (const NamedField& field : fields) {
    if (files.contains(field.name)) continue;
    std::string names;
    for (const auto& [name, file] : files) {
      names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", name);
    }
    refuse("the checkpoint has no field \"{}\"; it has {:.500}", field.name,
           names.empty() ? "none" : names);
  }
}

}  // namespace
}  // namespace gridloom::io

namespace gridloom {
namespace {

/// `format_attrs` is called where its errors reach all ranks.
void save_set(const Context& context, const std::string& folder,
              std::vector<detail::NamedField> fields,
              const std::function<std::string()>& format_attrs, const SaveOptions& options,
              Stream stream) {
  std::vector<io::NpyWriter> writers;
  std::string attrs;
  const io::Call call(context, "save", folder, [&](group::Shared& shared) {
    if (folder.ends_with(".npy")) refuse("path \"{}\" ends in .npy, but names a folder", folder);
    io::check_suffix(folder);
    io::check_names(fields, shared);
    for (const detail::NamedField& field : fields) {
      io::for_field(field, [&] {
        writers.emplace_back(context, io::operand_of(field, false, options.staging_bytes, stream),
                             options.order, shared);
      });
    }
    attrs = format_attrs();
    shared.add("attrs", attrs);
  });

  const std::string suffix = call.world().broadcast(io::new_suffix(), 0);
  std::string absolute;
  std::string manifest;
  std::optional<io::Journal> journal;
  call.on_root([&] {
    io::FieldFiles files;
    for (const detail::NamedField& field : fields) files[field.name] = field.name + suffix;
    manifest = io::format_manifest(files, attrs);
    absolute = std::filesystem::absolute(folder);
    journal.emplace(absolute, files);
  });
  absolute = call.world().broadcast(absolute, 0);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    writers[i].write(call, fmt::format("{}/{}{}", absolute, fields[i].name, suffix));
  }
  call.on_root([&] { journal->commit(manifest); });
}

}  // namespace

void detail::save_checkpoint(const Context& context, const std::string& folder,
                             std::vector<NamedField> fields, const std::string& attrs,
                             const SaveOptions& options, Stream stream) {
  save_set(
      context, folder, std::move(fields), [&] { return attrs; }, options, stream);
}

std::string detail::load_checkpoint(const Context& context, const std::string& folder,
                                    std::vector<NamedField> fields, const LoadOptions& options,
                                    Stream stream) {
  const auto operand = [&](const NamedField& field) {
    return io::operand_of(field, true, options.staging_bytes, stream);
  };
  const io::Call call(context, "load", folder, [&](group::Shared& shared) {
    io::check_names(fields, shared);
    for (const NamedField& field : fields) {
      io::for_field(field, [&] { io::NpyReader::check(context, operand(field), options, shared); });
    }
  });

  std::string manifest;
  call.on_root([&] {
    const auto found = io::read_manifest(folder);
    if (!found) fail(ErrorKind::system, "there is no checkpoint: {} is absent", io::manifest_name);
    manifest = *found;
    io::require_fields(io::files_in(manifest), fields);
  });
  manifest = call.world().broadcast(manifest, 0);
  const io::FieldFiles files = io::files_in(manifest);

  // All files are open, and known to fit, before any cell is written.
  std::deque<io::NpyReader> readers;
  for (const NamedField& field : fields) {
    io::for_field(field, [&] {
      readers.emplace_back(call, folder + "/" + files.at(field.name), operand(field), options);
    });
  }
  for (const io::NpyReader& reader : readers) reader.read();
  return manifest;
}

void save(const Context& context, const std::string& folder, const std::vector<SavedField>& fields,
          const CheckpointOptions& options, Stream stream) {
  save_set(
      context, folder, {fields.begin(), fields.end()},
      [&] { return io::format_attributes(options.attrs); }, options.files, stream);
}

Attributes load(const Context& context, const std::string& folder,
                const std::vector<LoadedField>& fields, const LoadOptions& options, Stream stream) {
  return io::attributes_in(
      detail::load_checkpoint(context, folder, {fields.begin(), fields.end()}, options, stream));
}

}  // namespace gridloom
