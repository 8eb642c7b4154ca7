// The real kernel, in the stand-in's dialect.
#include "kernels/cufft/pointwise.cu"
