// A reduction's real kernels, in the stand-in's dialect.
#include "kernels/reduce/reduce.cu"
