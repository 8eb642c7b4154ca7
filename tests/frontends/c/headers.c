// The headers stand alone, and no struct has padding, in which a later field could read garbage.
#include <mpi.h>

#pragma GCC diagnostic error "-Wpadded"
#include <gridloom/gridloom_fft.h>
