// The real kernel, in the stand-in's dialect.
#include "kernels/gpu/kernel.cu"
