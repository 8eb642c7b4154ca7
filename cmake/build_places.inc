// Where the build also looks for vendors' libraries, after src/support/places.inc and in its
// notation. @cuda@ is the major version of the CUDA toolkit.

{"$CMAKE_PREFIX_PATH", "include", "lib*"},
{"$NVHPC_ROOT/comm_libs/@name@", "include", "lib"},
{"$NVHPC_ROOT/comm_libs/@cuda@.*/@name@", "include", "lib"},

// The wheels of other Pythons: those on the PATH, those behind pyenv's shims, and the user's own.
{"$PATH/../lib*/python3*/*-packages/nvidia/@name@", "include", "lib"},
{"$PATH/../versions/*/lib/python3*/site-packages/nvidia/@name@", "include", "lib"},
{"$HOME/.local/lib/python3*/site-packages/nvidia/@name@", "include", "lib"},

// The system.
{"$CUDA_HOME", "include", "lib*"},
{"/usr/local/*@name@*", "include", "lib*"},
{"/usr/local/cuda*", "include", "lib*"},
{"/usr/local", "include", "lib*"},
{"/usr", "include/@name@_@cuda@", "lib/*-linux-gnu/@name@/@cuda@"},
{"/usr", "include/@name@_@cuda@", "lib64/@name@/@cuda@"},
{"/usr", "include", "lib/*-linux-gnu"},
{"/usr", "include", "lib*"},
{"/opt/nvidia/hpc_sdk/Linux_*/*/comm_libs/@name@", "include", "lib"},
{"/opt/nvidia/hpc_sdk/Linux_*/*/comm_libs/@cuda@.*/@name@", "include", "lib"},
