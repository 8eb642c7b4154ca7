// The values of --size and --grid.
#pragma once

#include <string>
#include <string_view>

#include <gridloom/parse.hpp>

#include "support/typed_text.hpp"

namespace gridloom::cli {

/// One number is the side of a cube.
inline Extents parse_size(std::string_view text) {
  const Extents shape = detail::parse_shape("--size", text);
  return shape.size() == 1 ? Extents::filled(3, shape[0]) : shape;
}

/// Empty for "auto".
inline AxisList<int> parse_grid(std::string_view text) {
  const std::string word = TypedText("--grid", text).plain();
  if (word == "auto" || word == "automatic") return {};
  return detail::parse_shape("--grid", text);
}

}  // namespace gridloom::cli
