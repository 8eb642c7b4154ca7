#include "io/header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include "io/elements.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/text.hpp"

namespace gridloom::io {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

/// The start of `text`, fit for a message.
std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::replace_if(
      shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return '"' + shown + '"';
}

/// Reads the few Python literals that a header holds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) expected(excerpt(token));
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) expected("nothing more");
  }

  /// Calls `read_item` for each item between the brackets. A comma may follow the last.
  template <class ReadItem>
  void list(std::string_view open, std::string_view close, const ReadItem& read_item) {
    expect(open);
    while (!take(close)) {
      read_item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view string() {
    take("u");  // Python 2 marked Unicode so.
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t length = rest_.find(quote);
    if (quote == '\0' || length == std::string_view::npos) expected("a string in quotes");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) expected("True or False");
    return false;
  }

  std::int64_t count() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) expected("a size from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2 marked long integers so.
    return value;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
  }

  [[noreturn]] void expected(const std::string& what) const {
    refuse("the file's header is damaged: it needs {} where it has {}", what, excerpt(rest_));
  }

  std::string_view rest_;
};

void read_descr(Scanner& scanner, Header& header) {
  if (scanner.take("[")) fail(ErrorKind::unsupported, "the file has a structured type");
  const std::string_view descr = scanner.string();
  if (const Element* element =
          find_element(descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0))) {
    header.info.type = element->type;
    header.swapped = descr[0] == foreign_order;
    return;
  }
  fail(ErrorKind::unsupported,
       "the file has the type {}, which is not bool, an integer, float16 to float64, complex64 or "
       "complex128",
       excerpt(descr));
}

Extents read_shape(Scanner& scanner) {
  Extents shape;
  scanner.list("(", ")", [&] {
    const std::int64_t extent = scanner.count();
    if (shape.size() == max_axes) {
      fail(ErrorKind::unsupported, "the file has more than {} axes", max_axes);
    }
    shape.push_back(extent);
  });
  return shape;
}

void read_dictionary(Scanner scanner, Header& header) {
  bool has_descr = false;
  bool has_order = false;
  bool has_shape = false;
  scanner.list("{", "}", [&] {
    const std::string_view key = scanner.string();
    scanner.expect(":");
    if (key == "descr" && !std::exchange(has_descr, true)) {
      read_descr(scanner, header);
    } else if (key == "fortran_order" && !std::exchange(has_order, true)) {
      header.info.order = scanner.boolean() ? FileOrder::fortran : FileOrder::c;
    } else if (key == "shape" && !std::exchange(has_shape, true)) {
      header.info.extents = read_shape(scanner);
    } else {
      refuse("the file's header is damaged: its key {} is unknown or repeated", excerpt(key));
    }
  });
  scanner.expect_end();
  if (!has_descr || !has_order || !has_shape) {
    refuse("the file's header is damaged: it lacks one of descr, fortran_order and shape");
  }
}

std::int64_t count_bytes(const FileInfo& info) {
  std::int64_t bytes = element_of(info.type).bytes;
  for (const std::int64_t extent : info.extents) {
    if (extent > 0 && bytes > (std::int64_t{1} << 62) / extent) {
      refuse("the file's shape {} needs more than 2^62 bytes", to_string(info.extents));
    }
    bytes *= extent;
  }
  return bytes;
}

}  // namespace

std::string format_header(const FileInfo& info) {
  const Element& element = element_of(info.type);
  const std::string list = to_string(info.extents);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                  element.bytes == 1 ? '|' : native_order, element.kind, element.bytes,
                  info.order == FileOrder::fortran ? "True" : "False",
                  list.substr(1, list.size() - 2), info.extents.size() == 1 ? "," : "");
  constexpr std::int64_t preamble_bytes = 10;
  const std::int64_t length =
      round_up(preamble_bytes + std::ssize(dictionary) + 1, 64) - preamble_bytes;
  dictionary.resize(length - 1, ' ');
  const std::string version_and_length{1, 0, static_cast<char>(length),
                                       static_cast<char>(length >> 8)};
  return std::string(magic) + version_and_length + dictionary + '\n';
}

Header parse_header(std::string_view start) {
  const auto require = [&](std::int64_t bytes) {
    if (std::ssize(start) >= bytes) return;
    refuse("the file is truncated: it ends after {} bytes, within its header", start.size());
  };
  const auto byte = [&](std::int64_t at) {
    require(at + 1);
    return static_cast<unsigned char>(start[at]);
  };

  if (start.starts_with("PK")) refuse("the file is a .npz archive; unzip it to get .npy files");
  if (!magic.starts_with(start.substr(0, magic.size()))) {
    refuse("this is not a .npy file: it starts with {}", excerpt(start));
  }
  const int major = byte(6);
  const int minor = byte(7);
  if (major < 1 || major > 3 || minor != 0) {
    fail(ErrorKind::unsupported, "the file has format version {}.{}, not 1.0, 2.0 or 3.0", major,
         minor);
  }

  const int preamble_bytes = major == 1 ? 10 : 12;
  std::int64_t length = 0;
  for (int at = preamble_bytes - 1; at >= 8; --at) length = length * 256 + byte(at);
  if (length > max_dictionary_bytes) {
    fail(ErrorKind::unsupported, "the file's header claims {} bytes, and the limit is {}", length,
         max_dictionary_bytes);
  }

  Header header;
  header.data_offset = preamble_bytes + length;
  require(header.data_offset);
  // A copy in text mode puts a carriage return there, and shifts every cell.
  if (const char last = start[header.data_offset - 1]; last != '\n') {
    refuse("the file's header is damaged: it does not end in a newline, so {}",
           last == '\r' ? "the file was copied in text mode" : "its stated length is wrong");
  }
  read_dictionary(Scanner(start.substr(preamble_bytes, length)), header);
  header.data_bytes = count_bytes(header.info);
  return header;
}

}  // namespace gridloom::io
