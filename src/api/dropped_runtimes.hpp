// The end of a runtime's life.
//
// Host memory can go at once: this rank makes no more calls, and peers keep their own mappings. On
// a GPU, enqueued calls may be waiting for peers, and a destructor must not wait for them. So a
// device runtime lies in the list of dropped runtimes until the process's next constructor.
#pragma once

#include <memory>

namespace gridloom::detail {

class Runtime;

/// The first of the references that keep `runtime` in use. Any thread may drop the last. Errors
/// that nobody has heard are printed then, or else when the process exits.
std::shared_ptr<Runtime> keep(std::unique_ptr<Runtime> runtime);

/// Waits for the GPU work of the runtimes in the list of dropped runtimes, and destroys them.
void destroy_dropped_runtimes();

}  // namespace gridloom::detail
