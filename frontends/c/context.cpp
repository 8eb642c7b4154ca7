#include "arguments.hpp"
#include "handles.hpp"
#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

const char* gridloom_version() { return version(); }

gridloom_status gridloom_context_create(MPI_Comm comm, const gridloom_context_options* options,
                                        gridloom_context** context) {
  ContextOptions settings;
  const auto problem = problem_of([&] {
    prepare("context", context);
    settings = convert("options", options);
  });
  const char* const call = __func__;
  return guarded(call, [&] {
    stop_if(problem, call, comm);
    create(context, Context(comm, settings));
  });
}

gridloom_status gridloom_context_get_info(const gridloom_context* context,
                                          gridloom_context_info* info) {
  return local(__func__, [&] {
    const Context& it = object_of("context", context);
    write("info", info,
          {.size = 0,
           .rank = it.rank(),
           .ranks = it.size(),
           .memory = static_cast<int>(it.memory()),
           .transport = from_optional_enum(it.options().transport),
           .sync = from_optional_enum(it.options().sync),
           .ranks_per_node = it.options().ranks_per_node.value_or(0),
           .workspace_bytes = it.workspace_bytes()});
  });
}

gridloom_status gridloom_context_progress(const gridloom_context* context) {
  return local(__func__, [&] { object_of("context", context).progress(); });
}

gridloom_status gridloom_context_synchronize(const gridloom_context* context,
                                             gridloom_stream stream) {
  return local(__func__,
               [&] { object_of("context", context).synchronize(Stream::from_handle(stream)); });
}

gridloom_status gridloom_context_close(gridloom_context* context) {
  return local(__func__, [&] { object_of("context", context).close(); });
}

void gridloom_context_destroy(gridloom_context* context) { destroy(context); }

gridloom_status gridloom_workspace_create(const gridloom_context* context,
                                          gridloom_workspace** workspace) {
  return collective(
      __func__, context, [&] { prepare("workspace", workspace); },
      [&] { create(workspace, Workspace(object_of("context", context))); });
}

void gridloom_workspace_destroy(gridloom_workspace* workspace) { destroy(workspace); }
