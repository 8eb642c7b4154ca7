#pragma once

#include "common.hpp"

namespace gridloom::python {

/// The calls that block and stage through host memory: gather, scatter, migrate and save_xdmf.
void bind_staged(nb::module_& module);

}  // namespace gridloom::python
