#include <gridloom/front_end.hpp>

#include "api/access.hpp"
#include "api/runtime.hpp"

namespace gridloom::detail {

int gpu_of(const Context& context) { return Access::runtime(context)->site().gpu; }

void agree(const Context& context, const std::string& subject, const std::optional<Error>& refusal,
           const std::string& dtype) {
  const Runtime& runtime = *Access::runtime(context);
  runtime.require_open();
  group::agree(runtime.world(), subject, [&](group::Shared& shared) {
    if (refusal) throw Error(*refusal);
    shared.add("dtype", dtype);
  });
}

void refuse_on(MPI_Comm comm, const std::string& subject, const Error& refusal) {
  constexpr double timeout = 600;  // The default, since the options may be what was refused.
  group::all_or_none(*group::Group::duplicate(comm, timeout), subject,
                     [&] { throw Error(refusal); });
}

}  // namespace gridloom::detail
