#include <gridloom/process.hpp>

#include "group/caller.hpp"
#include "group/launcher.hpp"
#include "group/progress.hpp"

namespace gridloom::detail {

void require_whole_job(MPI_Comm world) { group::require_whole_job(world); }
void set_interrupt_check(bool (*is_interrupted)()) { group::set_interrupt_check(is_interrupted); }
bool is_forked_child() { return group::is_forked_child(); }

}  // namespace gridloom::detail
