// Gridloom for C99 and later. Link gridloom::c. FFTs are in <gridloom/gridloom_fft.h>.
//
// Axes count from 0, boxes are half-open, and sizes count elements. Lists have an entry for each
// global axis, and later entries are ignored.
//
// Every struct opens with its own size, which the caller sets: `{.size = sizeof options}`. In
// options, zero is each field's default, and a null pointer stands for all defaults. A struct from
// an older header lacks only defaults; one from a newer header is accepted unless it sets a field
// that this library does not have. Any other size, such as that of a pointer, is refused.
//
// A call marked collective fails on all ranks or on none, provided that its context is not null.
// Handles may be destroyed in any order, even after MPI_Finalize. Destroying never waits for a
// peer, and accepts null. A handle that has been destroyed is refused by every other call.
#ifndef GRIDLOOM_GRIDLOOM_H
#define GRIDLOOM_GRIDLOOM_H

#include <gridloom/c/array.h>
#include <gridloom/c/checkpoint.h>
#include <gridloom/c/common.h>
#include <gridloom/c/context.h>
#include <gridloom/c/file.h>
#include <gridloom/c/layout.h>
#include <gridloom/c/plan.h>
#include <gridloom/c/reduce.h>
#include <gridloom/c/tuner.h>

#endif
