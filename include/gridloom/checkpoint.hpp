// Saves and loads several fields as one set, with a few values such as the step.
//
// A checkpoint is a folder of .npy files, and a checkpoint.json that names them. The calls keep the
// contracts of io.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <gridloom/io.hpp>

namespace gridloom {

/// Numbers keep all their bits, but for those of a NaN. A value of another form, which Python can
/// save, is loaded as its JSON text.
using Attribute = std::variant<bool, std::int64_t, double, std::string, std::vector<double>>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct CheckpointOptions {
  /// The same on all ranks.
  Attributes attrs{};
  /// For each field's file.
  SaveOptions files{};
};

namespace detail {

struct NamedField {
  std::string name;
  Layout layout;
  ElementType type;
  Field field;
};

/// `attrs` is the text of a JSON object.
GRIDLOOM_API void save_checkpoint(const Context& context, const std::string& folder,
                                  std::vector<NamedField> fields, const std::string& attrs,
                                  const SaveOptions& options, Stream stream);
/// Returns the text of checkpoint.json.
GRIDLOOM_API std::string load_checkpoint(const Context& context, const std::string& folder,
                                         std::vector<NamedField> fields, const LoadOptions& options,
                                         Stream stream);

/// `{name, layout, values}`, or `{name, layout, type, data, count}`, as for a single file.
template <class Data>
struct NamedFieldOf : NamedField {
  NamedFieldOf(std::string its_name, Layout its_layout, ElementType its_type, Data* data,
               std::size_t count)
      : NamedField{std::move(its_name), std::move(its_layout), its_type, {data, count}} {}

  template <Lasting Range>
  NamedFieldOf(std::string its_name, Layout its_layout, Range&& values)
      : NamedFieldOf(std::move(its_name), std::move(its_layout),
                     element_type_of<typename std::decay_t<Range>::value_type>(), std::data(values),
                     std::size(values)) {
    field.layout = layout_of(std::addressof(values));
  }
};

}  // namespace detail

using SavedField = detail::NamedFieldOf<const void>;
using LoadedField = detail::NamedFieldOf<void>;

/// Replaces the checkpoint in `folder`, which is made if need be. After an error, or a kill at any
/// moment, the folder holds the whole old set or the whole new one. Other files in it stay. A
/// field's name is a single component of a path.
GRIDLOOM_API void save(const Context& context, const std::string& folder,
                       const std::vector<SavedField>& fields, const CheckpointOptions& options = {},
                       Stream stream = {});

/// Fills any of the checkpoint's fields, or none, and returns its `attrs`. If one is absent or does
/// not fit, none is written.
GRIDLOOM_API Attributes load(const Context& context, const std::string& folder,
                             const std::vector<LoadedField>& fields,
                             const LoadOptions& options = {}, Stream stream = {});

}  // namespace gridloom
