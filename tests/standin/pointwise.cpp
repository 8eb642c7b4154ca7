// The real kernel, in the stand-in's dialect.
#include "fft/gpu/pointwise.cu"
