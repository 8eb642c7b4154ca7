#pragma once

#include <string>
#include <vector>

namespace gridloom {

/// A library that is loaded at run time, and then stays loaded.
class SharedLibrary {
 public:
  /// Loads the first of `candidates` that will load. The error says why none did.
  explicit SharedLibrary(const std::vector<std::string>& candidates);

  /// The path of a loaded library whose file name starts with `name`, or nothing.
  static std::string loaded_path(const std::string& name);
  /// Rises whenever the process loads a library.
  static unsigned long long generation();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Null if the library lacks it.
  [[nodiscard]] void* find(const char* name) const;

  template <class Function>
  Function* require(const char* name) const {
    return reinterpret_cast<Function*>(require_symbol(name));
  }

 private:
  [[nodiscard]] void* require_symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string path_;
};

}  // namespace gridloom

#define GRIDLOOM_QUOTE(name) #name
/// The function `name` of `library`, with the type and the versioned name that its header gives it.
#define GRIDLOOM_SYMBOL(library, name) (library).require<decltype(::name)>(GRIDLOOM_QUOTE(name))
/// Declares `member` as that function, in a struct that has a SharedLibrary named `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `member` is being declared.
#define GRIDLOOM_LOAD(member, name) decltype(&::name) member = GRIDLOOM_SYMBOL(library, name)
