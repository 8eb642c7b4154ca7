// The real kernels, in the stand-in's dialect.
#include "kernels/gpu_fft/single.cu"
