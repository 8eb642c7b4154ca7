#pragma once

#include <filesystem>

namespace gridloom::transport {

/// The kinds of network adapter that a host has.
struct Adapters {
  bool verbs = false;  ///< InfiniBand or RoCE.
  bool slingshot = false;
  bool data_direct = false;  ///< mlx5's own path to the GPU, which always needs a flush.
};

/// `root` holds dev and sys.
Adapters list_adapters(const std::filesystem::path& root = "/");

}  // namespace gridloom::transport
