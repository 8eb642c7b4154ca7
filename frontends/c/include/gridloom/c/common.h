// Limits, element types and errors. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_COMMON_H
#define GRIDLOOM_C_COMMON_H

#include <stddef.h>
#include <stdint.h>

#define GRIDLOOM_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

enum { GRIDLOOM_MAX_AXES = 5 };

/// Asks for 0, in a numeric option where 0 itself would ask for the default.
enum { GRIDLOOM_ZERO = -1 };

/// Element types, under NumPy's names: a GRIDLOOM_COMPLEX128 is two doubles.
enum {
  GRIDLOOM_BOOL = 1,
  GRIDLOOM_INT8,
  GRIDLOOM_INT16,
  GRIDLOOM_INT32,
  GRIDLOOM_INT64,
  GRIDLOOM_UINT8,
  GRIDLOOM_UINT16,
  GRIDLOOM_UINT32,
  GRIDLOOM_UINT64,
  GRIDLOOM_FLOAT16,
  GRIDLOOM_FLOAT32,
  GRIDLOOM_FLOAT64,
  GRIDLOOM_COMPLEX64,
  GRIDLOOM_COMPLEX128
};

// Errors

typedef int gridloom_status;
enum {
  GRIDLOOM_SUCCESS,
  GRIDLOOM_INVALID_ARGUMENT,  ///< An argument or a setting is wrong in itself.
  GRIDLOOM_MISMATCH,          ///< The ranks disagree about an argument that they must share.
  GRIDLOOM_INVALID_STATE,     ///< The call makes no sense now, such as finish without start.
  GRIDLOOM_UNSUPPORTED,       ///< This build, machine or transport cannot do it.
  GRIDLOOM_OUT_OF_MEMORY,
  GRIDLOOM_TIMEOUT,      ///< A peer did not answer in time.
  GRIDLOOM_PEER_FAILED,  ///< Another rank refused or abandoned the call.
  GRIDLOOM_SYSTEM_ERROR  ///< The operating system, MPI or the GPU runtime reported a failure.
};

/// The message of this thread's latest failure, valid until its next. Empty before the first.
GRIDLOOM_C_API const char* gridloom_last_error(void);

/// A few words, such as "invalid argument".
GRIDLOOM_C_API const char* gridloom_status_name(gridloom_status status);

/// "major.minor.patch".
GRIDLOOM_C_API const char* gridloom_version(void);

#ifdef __cplusplus
}
#endif

#endif
