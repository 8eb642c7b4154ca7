// XDMF 2 with raw binary data items, which `Seek` past a .npy file's header.
#include <gridloom/xdmf.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <set>

#include "io/call.hpp"
#include "io/elements.hpp"
#include "io/plain_text.hpp"
#include "io/source.hpp"
#include "io/stripes.hpp"
#include "support/replacement.hpp"

namespace gridloom::io {
namespace {

namespace fs = std::filesystem;

constexpr int viewed_axes = 3;

/// For an attribute's value or an element's text.
std::string escaped(const std::string& text) {
  check_plain_text("a name or a path", text);
  std::string xml;
  for (const char c : text) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"';
    xml += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return xml;
}

std::string number_type(const Element& element) {
  using enum ElementType;
  if (element.kind == 'c' || element.type == float16 || element.type == uint64) {
    fail(ErrorKind::unsupported, "it holds {}, which XDMF's readers lack; save it as {}",
         element.name, element.kind == 'c' ? "two real fields" : "another type");
  }
  if (element.bytes == 1) return element.kind == 'i' ? "Char" : "UChar";
  if (element.bytes == 2) return element.kind == 'i' ? "Short" : "UShort";
  if (element.kind == 'f') return "Float";
  return element.kind == 'i' ? "Int" : "UInt";
}

/// Values by global axis, as XDMF lists them: the slowest first, and always three.
template <class T>
std::vector<T> slowest_first(std::vector<T> values, FileOrder order, const T& filler) {
  if (order == FileOrder::fortran) std::ranges::reverse(values);
  values.insert(values.begin(), viewed_axes - values.size(), filler);
  return values;
}

std::string number_list(const std::string& name, const std::vector<double>& values) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    refuse("{} must be finite", name);
  }
  return fmt::format(
      R"(        <DataItem Dimensions="{}" NumberType="Float" Precision="8" Format="XML">{})"
      "</DataItem>\n",
      values.size(), fmt::join(values, " "));
}

std::string even_geometry(const FileInfo& info, const XdmfOptions& options) {
  const auto list = [&](const char* name, std::vector<double> values, double fallback) {
    const std::size_t axes = info.extents.size();
    if (values.size() <= 1) values.resize(axes, values.empty() ? fallback : values[0]);
    if (values.size() != axes) refuse("it has {} axes, but {} has {}", axes, name, values.size());
    return number_list(name, slowest_first(values, info.order, fallback));
  };
  if (std::ranges::any_of(options.spacing, [](double step) { return step <= 0; })) {
    refuse("spacing must be positive");
  }
  return list("origin", options.origin, 0) + list("spacing", options.spacing, 1);
}

std::string stretched_geometry(const FileInfo& info, const Coordinates& coordinates) {
  Extents lengths;
  for (const std::vector<double>& axis : coordinates) lengths.push_back(std::ssize(axis));
  if (lengths != info.extents) {
    refuse("it has shape {}, but its coordinates have lengths {}", to_string(info.extents),
           to_string(lengths));
  }
  std::string xml;
  for (const std::vector<double>& axis : slowest_first(coordinates, info.order, {0})) {
    xml.insert(0, number_list("coordinates", axis));  // These alone are listed from x to z.
  }
  return xml;
}

/// Fields that lie on the same points share one.
struct Mesh {
  std::string points;
  std::string name;
  std::string attributes{};
};

void add_field(std::vector<Mesh>& meshes, const XdmfField& field, const fs::path& target,
               const XdmfOptions& options) {
  const fs::path folder = target.parent_path();
  const bool is_beside = !fs::exists(field.path) && fs::exists(folder / field.path);
  const fs::path source = is_beside ? folder / field.path : fs::absolute(field.path);
  const Header header = read_header(File(source, File::reading));
  const FileInfo& info = header.info;
  if (info.extents.size() > viewed_axes) {
    fail(ErrorKind::unsupported, "it has {} axes, and a viewer shows up to {}", info.extents.size(),
         viewed_axes);
  }
  if (fs::exists(target) && fs::equivalent(target, source)) refuse("the XDMF would replace it");

  const std::string dimensions =
      fmt::format("{}", fmt::join(slowest_first<std::int64_t>(
                                      {info.extents.begin(), info.extents.end()}, info.order, 1),
                                  " "));
  const Coordinates& coordinates =
      field.coordinates.empty() ? options.coordinates : field.coordinates;
  const bool is_even = coordinates.empty();
  const std::string points = fmt::format(
      R"(      <Topology TopologyType="{}" Dimensions="{}"/>
      <Geometry GeometryType="{}">
{}      </Geometry>
)",
      is_even ? "3DCoRectMesh" : "3DRectMesh", dimensions, is_even ? "ORIGIN_DXDYDZ" : "VXVYVZ",
      is_even ? even_geometry(info, options) : stretched_geometry(info, coordinates));

  auto mesh = std::ranges::find(meshes, points, &Mesh::points);
  if (mesh == meshes.end()) mesh = meshes.insert(mesh, {points, escaped(field.name)});
  const Element& element = element_of(info.type);
  const bool is_little = (std::endian::native == std::endian::little) != header.swapped;
  // A link keeps its name, so that it may later lead to another file. The dot guards any spaces.
  const fs::path relative = "." / fs::relative(source.parent_path(), folder) / source.filename();
  mesh->attributes += fmt::format(
      R"(      <Attribute Name="{}" AttributeType="Scalar" Center="Node">
        <DataItem Dimensions="{}" NumberType="{}" Precision="{}" Format="Binary" Endian="{}" Seek="{}">{}</DataItem>
      </Attribute>
)",
      escaped(field.name), dimensions, number_type(element), element.bytes,
      is_little ? "Little" : "Big", header.data_offset,
      escaped("./" + relative.lexically_normal().string()));
}

std::string xdmf_of(const fs::path& target, const std::vector<XdmfField>& fields,
                    const XdmfOptions& options) {
  std::vector<Mesh> meshes;
  for (const XdmfField& field : fields) {
    try {
      add_field(meshes, field, target, options);
    } catch (...) {
      const Error error = current_error();
      fail(error.kind(), "field \"{}\" in \"{}\": {}", field.name, field.path, error.what());
    }
  }
  const std::string time =
      options.time ? fmt::format("      <Time Value=\"{}\"/>\n", *options.time) : "";
  std::string grids;
  for (const Mesh& mesh : meshes) {
    grids += fmt::format("    <Grid Name=\"{}\" GridType=\"Uniform\">\n{}{}{}    </Grid>\n",
                         mesh.name, time, mesh.points, mesh.attributes);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
{}  </Domain>
</Xdmf>
)",
                     grids);
}

void check_xdmf(const std::string& path, const std::vector<XdmfField>& fields,
                const XdmfOptions& options, group::Shared& shared) {
  if (path.ends_with(".npy")) refuse("path \"{}\" ends in .npy; end it in .xdmf", path);
  if (fields.empty()) refuse("there are no fields");
  if (!options.coordinates.empty() && !(options.spacing.empty() && options.origin.empty())) {
    refuse("coordinates take the place of spacing and origin; give one or the other");
  }
  if (options.time && !std::isfinite(*options.time)) refuse("time must be finite");
  std::set<std::string> names;
  for (const XdmfField& field : fields) {
    if (!names.insert(field.name).second) refuse("two fields are named \"{}\"", field.name);
    check_plain_text("a field's name", field.name);
    check_plain_text("a field's path", field.path);
  }
  shared.add("fields", fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace
}  // namespace gridloom::io

namespace gridloom {

void save_xdmf(const Context& context, const std::string& path,
               const std::vector<XdmfField>& fields, const XdmfOptions& options) {
  const io::Call call(context, "save_xdmf", path, [&](group::Shared& shared) {
    io::check_xdmf(path, fields, options, shared);
  });
  call.on_root(
      [&] { replace_text(path, io::xdmf_of(std::filesystem::absolute(path), fields, options)); });
}

}  // namespace gridloom
