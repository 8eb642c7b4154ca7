// Where vendors' libraries get installed, best first. The build (cmake/GridloomSearch.cmake) and the
// run-time search (places.cpp) both read this table, so each row stays on one line.
//
// A row is a prefix, and the folders of the headers and of the library below it.
//   @name@, @NAME@  the package, as in nvshmem and NVSHMEM
//   @cuda@          the major version of the CUDA toolkit
//   *               any text; of several matches, the highest version comes first
//   $VARIABLE       each folder that the variable lists; two are not from the environment:
//   $SITE           the package folders of the Python in use
//   $BUILT          at run time, the folder of the library that the build found

{"$@NAME@_HOME", "include", "lib*"},

// The active environment.
{"$SITE/nvidia/@name@", "include", "lib"},
{"$PYTHONPATH/nvidia/@name@", "include", "lib"},
{"$VIRTUAL_ENV/lib*/python3*/site-packages/nvidia/@name@", "include", "lib"},
{"$CONDA_PREFIX/lib/python3*/site-packages/nvidia/@name@", "include", "lib"},
{"$CONDA_PREFIX", "include", "lib"},
{"$LD_LIBRARY_PATH", "../include", "."},
{"$BUILT", "../include", "."},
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
