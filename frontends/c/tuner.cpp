#include "tuner.hpp"

#include "options.hpp"

using namespace gridloom;
using namespace gridloom::c;

namespace {

TuneOptions to_tune_options(const gridloom_tune_options* options) {
  const auto given = read("options", options);
  TuneOptions search;
  search.warmups = to_optional(given.warmups).value_or(search.warmups);
  search.trials = to_optional(given.trials).value_or(search.trials);
  search.drop_ratio = to_optional(given.drop_ratio).value_or(search.drop_ratio);
  search.exhaustive = given.exhaustive != 0;
  if (given.file != nullptr) search.file = given.file;
  search.retune = given.retune != 0;
  return search;
}

void write_choice(const Tuning& choice, gridloom_context_options* context,
                  gridloom_pencil_options* pencils) {
  auto settings = read("context", context);
  settings.transport = from_optional_enum(choice.context.transport);
  settings.sync = from_optional_enum(choice.context.sync);
  if (const auto bytes = choice.context.chunk_bytes) {
    settings.chunk_bytes = *bytes != 0 ? *bytes : std::int64_t{GRIDLOOM_ZERO};
  }
  write("context", context, settings);

  auto grid = read("pencils", pencils);
  std::copy(choice.pencils.ranks.begin(), choice.pencils.ranks.end(), grid.ranks);
  write("pencils", pencils, grid);
}

}  // namespace

gridloom_status gridloom_tuner_create(int axes, const int64_t* extents, gridloom_tuner** tuner) {
  return local(__func__, [&] {
    prepare("tuner", tuner);
    create(tuner, WorkList{to_extents("extents", extents, axes), {}});
  });
}

gridloom_status gridloom_tuner_add_transpose(gridloom_tuner* tuner, int from,
                                             const gridloom_layout_options* from_storage, int to,
                                             const gridloom_layout_options* to_storage,
                                             int64_t element_bytes,
                                             const gridloom_work_options* work) {
  return local(__func__, [&] {
    WorkList& list = object_of("tuner", tuner);
    const int axes = list.extents.size();
    list.add(TransposeWork{.from = from,
                           .to = to,
                           .from_storage = convert("from_storage", from_storage, axes),
                           .to_storage = convert("to_storage", to_storage, axes),
                           .element_bytes = element_bytes},
             work);
  });
}

gridloom_status gridloom_tuner_add_halo(gridloom_tuner* tuner, int axis,
                                        const gridloom_layout_options* storage,
                                        int64_t element_bytes, const gridloom_halo_options* options,
                                        const gridloom_work_options* work) {
  return local(__func__, [&] {
    WorkList& list = object_of("tuner", tuner);
    const int axes = list.extents.size();
    const LayoutOptions layout = convert("storage", storage, axes);
    const Extents stored = layout.halo.empty() ? Extents::filled(axes, 0) : layout.halo;
    list.add(HaloWork{.axis = axis,
                      .storage = layout,
                      .options = convert("options", options, stored),
                      .element_bytes = element_bytes},
             work);
  });
}

gridloom_status gridloom_tuner_run(const gridloom_tuner* tuner, MPI_Comm comm,
                                   const gridloom_tune_options* options,
                                   gridloom_context_options* context,
                                   gridloom_pencil_options* pencils, gridloom_tuning* tuning) {
  TuneOptions search;
  const auto problem = problem_of([&] {
    const int axes = object_of("tuner", tuner).extents.size();
    search = to_tune_options(options);
    search.context = convert("context", &required("context", context));
    search.pencils = convert("pencils", &required("pencils", pencils), axes);
    if (tuning != nullptr) check_size("tuning", tuning);
  });
  const char* const call = __func__;
  return guarded(call, [&] {
    stop_if(problem, call, comm);
    const WorkList& list = object_of("tuner", tuner);
    const Tuning choice = tune(comm, list.extents, list.work, search);
    write_choice(choice, context, pencils);
    if (tuning == nullptr) return;
    write("tuning", tuning,
          {.size = 0,
           .seconds = choice.candidates.at(0).seconds,
           .fft_strategy = static_cast<int>(choice.fft_strategy),
           .candidates = static_cast<int>(choice.candidates.size()),
           .from_file = choice.from_file,
           .unused = 0});
  });
}

void gridloom_tuner_destroy(gridloom_tuner* tuner) { destroy(tuner); }
