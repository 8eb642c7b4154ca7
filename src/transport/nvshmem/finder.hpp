#pragma once

#include <compare>
#include <string>

#include "support/shared_library.hpp"

namespace gridloom::transport::nvshmem {

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const Version&) const = default;
};

/// As "3.4.5".
std::string to_string(Version version);

struct Found {
  SharedLibrary library;
  Version version;
};

/// NVSHMEM's host library, loaded with its bootstrap plugin but not initialised. One that the
/// process already has wins. Fails with `unsupported`, saying where it looked and why it refused
/// each candidate; only a success is remembered.
const Found& find();

}  // namespace gridloom::transport::nvshmem
