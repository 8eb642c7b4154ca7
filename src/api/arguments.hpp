// What constructors, `save` and `load` check. The functions run within `Runtime::construct`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/workspace.hpp>

#include "api/runtime.hpp"
#include "executor/arguments.hpp"

namespace gridloom::detail {

void check_layout(const Runtime& runtime, const char* name, const geometry::Placement& placement,
                  std::int64_t element_bytes, group::Shared& shared);

/// Refuses a layout whose cells and ghosts are more than the memory of this rank's node or GPU. A
/// plan asks before it makes its tables, which grow with the cells.
void check_fits(Runtime& runtime, const char* name, const geometry::Placement& placement,
                std::int64_t element_bytes);

/// For an array that no executor takes. Only its first check allocates.
class FieldCheck {
 public:
  FieldCheck(const geometry::Placement& placement, std::int64_t element_bytes);

  /// Checks `field` as a plan's call does, and waits for started calls that use its owned cells. On
  /// a GPU, later work in `stream` does.
  void admit(Runtime& runtime, Field field, bool is_written, Stream stream);

 private:
  executor::Requirements requirements_;
  std::vector<executor::Field> checked_;
};

/// The one that was `given`, or else the context's.
std::shared_ptr<executor::Workspace> workspace_for(const Runtime& runtime,
                                                   const std::optional<Workspace>& given);

/// The kind of plan, and which of its context's plans it is, counted from 1.
std::string numbered(Runtime& runtime, const char* kind);

/// Refuses a plan's option `fields`, unless a round can carry so many.
void check_fields(int fields, group::Shared& shared);

}  // namespace gridloom::detail
