#include <gridloom/checkpoint.hpp>

#include <array>
#include <cmath>

#include "arguments.hpp"
#include "handles.hpp"
#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

struct Checkpoint {
  std::vector<LoadedField> fields;
  Attributes attrs;
};

}  // namespace

struct gridloom_checkpoint {
  using Object = Checkpoint;
};

namespace {

void set(gridloom_checkpoint* checkpoint, const char* name, Attribute value) {
  object_of("checkpoint", checkpoint).attrs[&required("name", name)] = std::move(value);
}

const Attribute& find(const gridloom_checkpoint* checkpoint, const char* name) {
  const Attributes& attrs = object_of("checkpoint", checkpoint).attrs;
  const auto found = attrs.find(&required("name", name));
  if (found == attrs.end()) refuse("the checkpoint has no attribute \"{}\"", name);
  return found->second;
}

const char* kind_of(const Attribute& value) {
  constexpr std::array kinds{"true or false", "an integer", "a real number", "text",
                             "a list of numbers"};
  return kinds[value.index()];
}

template <class T>
const T& get(const gridloom_checkpoint* checkpoint, const char* name) {
  const Attribute& value = find(checkpoint, name);
  if (const T* const held = std::get_if<T>(&value)) return *held;
  refuse("the attribute \"{}\" is {}, not {}", name, kind_of(value), kind_of(T{}));
}

FileOptions check_transfer(const gridloom_checkpoint* checkpoint, const char* folder,
                           const gridloom_file_options* options) {
  object_of("checkpoint", checkpoint);
  required("folder", folder);
  return convert("options", options);
}

}  // namespace

gridloom_status gridloom_checkpoint_create(gridloom_checkpoint** checkpoint) {
  return local(__func__, [&] {
    prepare("checkpoint", checkpoint);
    create(checkpoint);
  });
}

gridloom_status gridloom_checkpoint_set_field(gridloom_checkpoint* checkpoint, const char* name,
                                              const gridloom_layout* layout, int type, void* data,
                                              int64_t count) {
  return local(__func__, [&] {
    std::vector<LoadedField>& fields = object_of("checkpoint", checkpoint).fields;
    require_at_least("count", count, 0);
    const LoadedField field(&required("name", name), object_of("layout", layout),
                            to_element_type(type), data, count);
    std::erase_if(fields, [&](const LoadedField& other) { return other.name == field.name; });
    fields.push_back(field);
  });
}

gridloom_status gridloom_checkpoint_set_bool(gridloom_checkpoint* checkpoint, const char* name,
                                             int value) {
  return local(__func__, [&] { set(checkpoint, name, value != 0); });
}

gridloom_status gridloom_checkpoint_set_int(gridloom_checkpoint* checkpoint, const char* name,
                                            int64_t value) {
  return local(__func__, [&] { set(checkpoint, name, value); });
}

gridloom_status gridloom_checkpoint_set_double(gridloom_checkpoint* checkpoint, const char* name,
                                               double value) {
  return local(__func__, [&] { set(checkpoint, name, value); });
}

gridloom_status gridloom_checkpoint_set_text(gridloom_checkpoint* checkpoint, const char* name,
                                             const char* text) {
  return local(__func__, [&] { set(checkpoint, name, std::string(&required("text", text))); });
}

gridloom_status gridloom_checkpoint_set_doubles(gridloom_checkpoint* checkpoint, const char* name,
                                                const double* values, int64_t count) {
  return local(__func__, [&] {
    require_at_least("count", count, 0);
    if (count > 0) required("values", values);
    set(checkpoint, name, std::vector<double>(values, values + count));
  });
}

gridloom_status gridloom_checkpoint_get_bool(const gridloom_checkpoint* checkpoint,
                                             const char* name, int* value) {
  return local(__func__, [&] { required("value", value) = get<bool>(checkpoint, name) ? 1 : 0; });
}

gridloom_status gridloom_checkpoint_get_int(const gridloom_checkpoint* checkpoint, const char* name,
                                            int64_t* value) {
  return local(__func__, [&] {
    const double* const real = std::get_if<double>(&find(checkpoint, name));
    const bool is_whole = real != nullptr && std::abs(*real) < 0x1p63 && *real == std::trunc(*real);
    required("value", value) =
        is_whole ? static_cast<std::int64_t>(*real) : get<std::int64_t>(checkpoint, name);
  });
}

gridloom_status gridloom_checkpoint_get_double(const gridloom_checkpoint* checkpoint,
                                               const char* name, double* value) {
  return local(__func__, [&] {
    const auto* const whole = std::get_if<std::int64_t>(&find(checkpoint, name));
    required("value", value) =
        whole != nullptr ? static_cast<double>(*whole) : get<double>(checkpoint, name);
  });
}

gridloom_status gridloom_checkpoint_get_text(const gridloom_checkpoint* checkpoint,
                                             const char* name, const char** text) {
  return local(__func__,
               [&] { required("text", text) = get<std::string>(checkpoint, name).c_str(); });
}

gridloom_status gridloom_checkpoint_get_doubles(const gridloom_checkpoint* checkpoint,
                                                const char* name, const double** values,
                                                int64_t* count) {
  return local(__func__, [&] {
    const auto& list = get<std::vector<double>>(checkpoint, name);
    required("values", values) = list.data();
    required("count", count) = std::ssize(list);
  });
}

gridloom_status gridloom_checkpoint_save(const gridloom_checkpoint* checkpoint,
                                         const gridloom_context* context, const char* folder,
                                         const gridloom_file_options* options) {
  FileOptions files;
  const auto check = [&] { files = check_transfer(checkpoint, folder, options); };
  return collective(__func__, context, check, [&] {
    const Checkpoint& it = object_of("checkpoint", checkpoint);
    std::vector<SavedField> fields;
    fields.reserve(it.fields.size());
    for (const LoadedField& one : it.fields) {
      fields.emplace_back(one.name, one.layout, one.type, one.field.data, one.field.count);
    }
    save(object_of("context", context), folder, fields, {it.attrs, files.saving}, files.stream);
  });
}

gridloom_status gridloom_checkpoint_load(gridloom_checkpoint* checkpoint,
                                         const gridloom_context* context, const char* folder,
                                         const gridloom_file_options* options) {
  FileOptions files;
  const auto check = [&] { files = check_transfer(checkpoint, folder, options); };
  return collective(__func__, context, check, [&] {
    Checkpoint& it = object_of("checkpoint", checkpoint);
    it.attrs = load(object_of("context", context), folder, it.fields, files.loading, files.stream);
  });
}

void gridloom_checkpoint_destroy(gridloom_checkpoint* checkpoint) { destroy(checkpoint); }
