#pragma once

#include <string>
#include <string_view>

namespace gridloom {

/// A value that someone has typed, with the name of the option or variable that it is for.
class TypedText {
 public:
  /// Refuses a text that is too long. Both arguments must outlive this object.
  TypedText(std::string_view name, std::string_view text);

  /// In lower case and ASCII, and without the spaces, quotes and comment that an environment file
  /// or a document may leave around it.
  [[nodiscard]] const std::string& plain() const { return plain_; }

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string_view name_;
  std::string_view text_;
  std::string plain_;
};

/// Without the white space at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace gridloom
