// Describes saved .npy files to viewers such as ParaView.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gridloom/context.hpp>
#include <gridloom/export.hpp>

namespace gridloom {

/// For each global axis, the position of each of its cells.
using Coordinates = std::vector<std::vector<double>>;

struct XdmfField {
  std::string name;
  /// A .npy file of 1 to 3 axes. If a relative path leads to none, it starts at the XDMF's folder.
  std::string path;
  /// Takes the place of the options' geometry.
  Coordinates coordinates{};
};

struct XdmfOptions {
  /// By global axis, or one value for all. The defaults are 1 and 0.
  std::vector<double> spacing{};
  std::vector<double> origin{};
  /// In place of those two.
  Coordinates coordinates{};
  std::optional<double> time{};
};

/// Collective, and fails on all ranks or on none. Writes an XDMF file that points into the fields'
/// files by relative paths, and copies no cell. Each cell is a point of the viewer's mesh, whose x
/// is a file's fastest axis: axis 0 in Fortran order, and the last one in C order.
GRIDLOOM_API void save_xdmf(const Context& context, const std::string& path,
                            const std::vector<XdmfField>& fields, const XdmfOptions& options = {});

}  // namespace gridloom
