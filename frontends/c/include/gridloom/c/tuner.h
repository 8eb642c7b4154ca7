// Tuning. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_TUNER_H
#define GRIDLOOM_C_TUNER_H

#include <gridloom/c/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A list of work on pencils, to be timed. Only running it is collective.
typedef struct gridloom_tuner gridloom_tuner;

typedef struct gridloom_work_options {
  size_t size;
  double weight;   ///< How often the item runs, relative to the others. The default is 1.
  int fields;      ///< In each call of a transpose. A halo has this in its own options.
  int in_place;    ///< For transposes and FFTs.
  int own_memory;  ///< The program's fields are not from `gridloom_allocate`.
  int unused;
} gridloom_work_options;

typedef struct gridloom_tune_options {
  size_t size;
  const char* file;   ///< Keeps results for later runs. The default is GRIDLOOM_TUNE_FILE.
  double drop_ratio;  ///< Drops a candidate that starts this many times slower than the best.
  int warmups;
  int trials;
  int exhaustive;  ///< Times every combination, where the default varies one setting at a time.
  int retune;      ///< Measures even if the file has the answer.
} gridloom_tune_options;

/// How the choice fared.
typedef struct gridloom_tuning {
  size_t size;
  double seconds;    ///< The weighted sum of the work's times, on the slowest rank.
  int fft_strategy;  ///< For `gridloom_fft_options`.
  int candidates;    ///< How many were tried.
  int from_file;
  int unused;
} gridloom_tuning;

GRIDLOOM_C_API gridloom_status gridloom_tuner_create(int axes, const int64_t* extents,
                                                     gridloom_tuner** tuner);

/// A transpose from the pencils along one axis to those along another.
GRIDLOOM_C_API gridloom_status gridloom_tuner_add_transpose(
    gridloom_tuner* tuner, int from, const gridloom_layout_options* from_storage, int to,
    const gridloom_layout_options* to_storage, int64_t element_bytes,
    const gridloom_work_options* work);

/// A halo exchange on the pencils along `axis`.
GRIDLOOM_C_API gridloom_status gridloom_tuner_add_halo(gridloom_tuner* tuner, int axis,
                                                       const gridloom_layout_options* storage,
                                                       int64_t element_bytes,
                                                       const gridloom_halo_options* options,
                                                       const gridloom_work_options* work);

/// Collective. What `context` and `pencils` set is fixed. The fastest transport, sync mode, chunk
/// size and process grid are written into them, the same on all ranks. `tuning` may be null.
GRIDLOOM_C_API gridloom_status gridloom_tuner_run(const gridloom_tuner* tuner, MPI_Comm comm,
                                                  const gridloom_tune_options* options,
                                                  gridloom_context_options* context,
                                                  gridloom_pencil_options* pencils,
                                                  gridloom_tuning* tuning);
GRIDLOOM_C_API void gridloom_tuner_destroy(gridloom_tuner* tuner);

#ifdef __cplusplus
}
#endif

#endif
