// The real kernel, in the stand-in's dialect.
#include "copy/gpu/kernel.cu"
