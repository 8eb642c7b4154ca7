// Where vendors' libraries are sought, best first. The build (cmake/GridloomSearch.cmake) and the
// run-time search (places.cpp) both read this table, so each row stays on one line. After it, the
// build tries the system's places, and a run leaves the rest to the loader.
//
// A row is a prefix, and the folders of the headers and of the library below it.
//   @name@, @NAME@  the package, as in nvshmem and NVSHMEM
//   *               any text; of several matches, the highest version comes first
//   $VARIABLE       each absolute folder that the variable lists; three are not from the environment:
//   $SITE           the package folders of the Python in use
//   $BUILT          at run time, the folder of the library that the build found
//   $PYTHON_BIN     at run time, the absolute folders on the PATH that have a python3

{"$@NAME@_HOME", "include", "lib*"},

// The active environment.
{"$SITE/nvidia/@name@", "include", "lib"},
{"$PYTHONPATH/nvidia/@name@", "include", "lib"},
{"$VIRTUAL_ENV/lib*/python3*/site-packages/nvidia/@name@", "include", "lib"},
{"$CONDA_PREFIX/lib/python3*/site-packages/nvidia/@name@", "include", "lib"},
{"$CONDA_PREFIX", "include", "lib"},
{"$LD_LIBRARY_PATH", "../include", "."},
{"$BUILT", "../include", "."},
{"$PYTHON_BIN/../lib*/python3*/*-packages/nvidia/@name@", "include", "lib"},
