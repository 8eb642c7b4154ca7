// How constructors fail on all ranks or on none.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include "group/group.hpp"

namespace gridloom::group {

/// The arguments that all ranks must share.
class Shared {
 public:
  template <class T>
  void add(const char* name, const T& value) {
    lines_ += fmt::format("{} = {}\n", name, value);
  }

  [[nodiscard]] const std::string& lines() const { return lines_; }

 private:
  std::string lines_;
};

/// Collective. Runs `check`, which must not communicate. If it throws on any rank, all ranks raise
/// the error of the lowest such rank; if what it adds differs, all ranks raise a mismatch that
/// names the argument. `subject` is compared too, and opens the message.
void agree(Group& group, const std::string& subject, const std::function<void(Shared&)>& check);

/// The same, with nothing to compare.
void all_or_none(Group& group, const std::string& subject, const std::function<void()>& action);

}  // namespace gridloom::group
