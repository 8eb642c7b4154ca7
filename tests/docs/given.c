// What the manual's C samples may use without declaring it.
#include <stdio.h>

#include <gridloom/gridloom.h>

extern const int64_t nx, ny, nz, extents[3];
