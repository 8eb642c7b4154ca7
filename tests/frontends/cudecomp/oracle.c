/* What memory must hold, worked out cell by cell from the pencil's info and global indices. */
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { poison = 0xa5 };

/* All ranks count the same checks. */
static uint32_t step;

/* Each word of an element depends on the cell, on the step, and on `salt`. */
static void write_value(char* element, size_t bytes, const int cell[3], int salt) {
  for (uint32_t word = 0; word < bytes / 4; ++word) {
    uint32_t value = step * 4 + word;
    for (int a = 0; a < 3; ++a) value = value * 2654435761U + (uint32_t)cell[a];
    value += (uint32_t)salt * 40503U;
    memcpy(element + 4 * word, &value, 4);
  }
}

/* Where a stored cell lies, by global axis: -1 in the low halo, 0 owned, 1 in the high halo. */
typedef struct {
  int cell[3];
  int side[3];
  bool is_padding;
} Place;

static Place place_of(const Pencil* pencil, int64_t index) {
  Place place = {.is_padding = false};
  for (int i = 0; i < 3; ++i) {
    const int a = pencil->order[i];
    const int cell = pencil->lo[i] - pencil->halo_extents[a] + (int)(index % pencil->shape[i]);
    index /= pencil->shape[i];
    place.cell[a] = cell;
    place.side[a] = cell < pencil->lo[i] ? -1 : cell > pencil->hi[i];
    place.is_padding |= cell > pencil->hi[i] + pencil->halo_extents[a];
  }
  return place;
}

static bool is_owned(const Place* place) {
  return place->side[0] == 0 && place->side[1] == 0 && place->side[2] == 0;
}

static char* poisoned(size_t bytes) { return memset(malloc(bytes + 1), poison, bytes); }

static char* owned_cells(const Pencil* pencil, size_t bytes) {
  char* model = poisoned(pencil->size * bytes);
  for (int64_t i = 0; i < pencil->size; ++i) {
    const Place place = place_of(pencil, i);
    if (is_owned(&place)) write_value(model + i * bytes, bytes, place.cell, 0);
  }
  return model;
}

/* Frees the model. */
static bool holds(const char* memory, char* model, const Pencil* pencil, size_t bytes,
                  bool only_owned) {
  char* found = poisoned(pencil->size * bytes);
  copy_memory(found, memory, pencil->size * bytes);
  for (int64_t i = 0; only_owned && i < pencil->size; ++i) {
    const Place place = place_of(pencil, i);
    if (!is_owned(&place)) memset(found + i * bytes, poison, bytes);
  }
  const bool equal = memcmp(found, model, pencil->size * bytes) == 0;
  free(found);
  free(model);
  return equal;
}

void check_transpose(cudecompGridDesc_t grid, const Move* move) {
  static const int axes[4][2] = {{0, 1}, {1, 2}, {2, 1}, {1, 0}};
  const int d = move->direction;
  const size_t bytes = size_of(move->dtype);
  const Pencil from = pencil_of(grid, axes[d][0], move->halo[0], move->padding[0]);
  const Pencil to = pencil_of(grid, axes[d][1], move->halo[1], move->padding[1]);
  const bool in_place = move->input == move->output;
  ++step;

  char* blank = poisoned(to.size * bytes);
  copy_memory(move->output, blank, to.size * bytes);
  free(blank);
  char* input = owned_cells(&from, bytes);
  copy_memory(move->input, input, from.size * bytes);

  OK((d == 0   ? cudecompTransposeXToY
      : d == 1 ? cudecompTransposeYToZ
      : d == 2 ? cudecompTransposeZToY
               : cudecompTransposeYToX)(handle, grid, move->input, move->output, move->work,
                                        move->dtype, move->halo[0], move->halo[1], move->padding[0],
                                        move->padding[1], 0));
  CHECK(holds(move->output, owned_cells(&to, bytes), &to, bytes, in_place));
  CHECK(holds(move->input, input, &from, bytes, false) || in_place);
}

/* What a cell holds once the dimensions below `updated` have been. A ghost that has not been filled
 * still has a value that says on which side it lies. */
static void write_ghosted(char* element, size_t bytes, Place place, const int32_t gdims[3],
                          const bool* periods, int updated) {
  int salt = 0;
  for (int a = 0; a < 3; ++a) {
    const bool is_inside = place.cell[a] >= 0 && place.cell[a] < gdims[a];
    if (a < updated && (is_inside || (periods != NULL && periods[a]))) {
      place.cell[a] = (place.cell[a] % gdims[a] + gdims[a]) % gdims[a];
      place.side[a] = 0;
    }
    salt = 3 * salt + place.side[a];
  }
  write_value(element, bytes, place.cell, salt);
}

void check_halos(cudecompGridDesc_t grid, int axis, cudecompDataType_t dtype, const int32_t halo[3],
                 const bool* periods, const int32_t padding[3], char* field, char* work) {
  Config config;
  OK(cudecompGetGridDescConfig(handle, grid, &config));
  const size_t bytes = size_of(dtype);
  const Pencil pencil = pencil_of(grid, axis, halo, padding);
  const bool is_empty = pencil_of(grid, axis, NULL, NULL).size == 0;
  ++step;
  for (int updated = 0; updated <= 3; ++updated) {
    char* model = poisoned(pencil.size * bytes);
    for (int64_t i = 0; i < pencil.size && !is_empty; ++i) {
      const Place place = place_of(&pencil, i);
      if (place.is_padding) continue;
      write_ghosted(model + i * bytes, bytes, place, config.gdims, periods, updated);
    }
    if (updated == 0) {
      copy_memory(field, model, pencil.size * bytes);
    } else {
      OK((axis == 0   ? cudecompUpdateHalosX
          : axis == 1 ? cudecompUpdateHalosY
                      : cudecompUpdateHalosZ)(handle, grid, field, work, dtype, halo, periods,
                                              updated - 1, padding, 0));
    }
    CHECK(holds(field, model, &pencil, bytes, false));
  }
}
