#include "io/elements.hpp"

#include <charconv>
#include <cstdint>
#include <cstring>

#include "support/fail.hpp"

namespace gridloom::io {
namespace {

template <class Word, class Change>
void change_words(std::span<std::byte> data, Change change) {
  for (std::size_t at = 0; at < data.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &data[at], sizeof word);
    word = change(word);
    std::memcpy(&data[at], &word, sizeof word);
  }
}

}  // namespace

const Element* find_element(std::string_view name) {
  if (name.empty() || name.find(' ') != std::string_view::npos) return nullptr;
  int bytes = 0;
  const char* const end = name.data() + name.size();
  if (std::from_chars(name.data() + 1, end, bytes).ptr != end) bytes = 0;
  const std::string word = fmt::format(" {} ", name);
  for (const Element& element : elements) {
    if ((name[0] == element.kind && bytes == element.bytes) || name == element.name ||
        element.aliases.find(word) != std::string_view::npos) {
      return &element;
    }
  }
  return nullptr;
}

const Element& element_of(ElementType type) {
  for (const Element& element : elements) {
    if (element.type == type) return element;
  }
  refuse("type = {} is not an ElementType", static_cast<int>(type));
}

void decode(std::span<std::byte> data, const Element& element, bool swapped) {
  // NumPy takes any byte but 0 for true, and C++ only 1.
  if (element.kind == 'b') change_words<std::uint8_t>(data, [](auto w) { return w != 0; });
  if (!swapped) return;
  const int bytes = element.kind == 'c' ? element.bytes / 2 : element.bytes;
  if (bytes == 2) change_words<std::uint16_t>(data, [](auto w) { return __builtin_bswap16(w); });
  if (bytes == 4) change_words<std::uint32_t>(data, [](auto w) { return __builtin_bswap32(w); });
  if (bytes == 8) change_words<std::uint64_t>(data, [](auto w) { return __builtin_bswap64(w); });
}

}  // namespace gridloom::io
