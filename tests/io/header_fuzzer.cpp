// What must hold of the header parser for any input, and libFuzzer's entry point. docs/files.md has
// the command.
#include "header_fuzzer.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "io/elements.hpp"
#include "io/header.hpp"

namespace gridloom::testing {
namespace {

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "The header parser broke this promise: %s\n", promise);
  std::abort();
}

std::optional<io::Header> parse(std::string_view bytes) {
  try {
    return io::parse_header(bytes);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(
        std::all_of(message.begin(), message.end(), [](char c) { return c >= ' ' && c <= '~'; }),
        "messages are printable");
    return std::nullopt;
  }
}

}  // namespace

bool probe_header(std::string_view bytes) {
  const std::optional<io::Header> header = parse(bytes);
  if (!header) return false;
  const FileInfo& info = header->info;
  require(header->data_offset <= std::min<std::int64_t>(bytes.size(), io::max_header_bytes),
          "a header lies within the input and the limit");
  long double size = io::element_of(info.type).bytes;
  for (const std::int64_t extent : info.extents) size *= extent;
  require(size >= 0 && size <= 0x1p62L && size == header->data_bytes, "the size has not wrapped");
  const FileInfo again = io::parse_header(io::format_header(info)).info;
  require(again.extents == info.extents && again.type == info.type && again.order == info.order,
          "what is read can be written");
  return true;
}

}  // namespace gridloom::testing

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gridloom::testing::probe_header({reinterpret_cast<const char*>(data), size});
  return 0;
}
