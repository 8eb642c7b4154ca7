if(NOT GRIDLOOM_BUILD_PYTHON)
  return()
endif()

# The whole library on the stand-in GPU. Preloaded, it takes the place of the real one.
add_library(gridloom_python_standin MODULE standin/hooks.cpp)
target_include_directories(gridloom_python_standin PRIVATE ../..)
target_link_libraries(gridloom_python_standin PRIVATE
  -Wl,--whole-archive gridloom_standin -Wl,--no-whole-archive)
target_link_options(gridloom_python_standin PRIVATE LINKER:-z,nodelete)

# Preloaded, it ends a process that calls MPI on another thread than the main one.
add_library(gridloom_python_funneled MODULE funneled.cpp)
target_link_libraries(gridloom_python_funneled PRIVATE gridloom::gridloom gridloom_warnings)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(python_host ${Python_EXECUTABLE})
set(python_funneled env LD_PRELOAD=$<TARGET_FILE:gridloom_python_funneled> ${Python_EXECUTABLE})
set(python_standin env LD_PRELOAD=$<TARGET_FILE:gridloom_python_standin>
  PYTHONPATH=${PROJECT_BINARY_DIR}/python:${here}/standin ${Python_EXECUTABLE})

# Registers python.NAME, which runs the further arguments on one of the Pythons above.
function(gridloom_add_python_run name ranks python)
  add_test(NAME python.${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
            ${python_${python}} -m mpi4py ${ARGN})
  set(environment ${GRIDLOOM_MPI_ENVIRONMENT} GRIDLOOM_TIMEOUT=30 OPENBLAS_NUM_THREADS=1
    PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT "${environment}" PROCESSORS ${ranks} TIMEOUT 300)
endfunction()

gridloom_add_python_run(host 4 host -m pytest ${here})
gridloom_add_python_run(network 3 host -m pytest ${here} -k "not tuning and not files")
set_property(TEST python.network APPEND PROPERTY ENVIRONMENT GRIDLOOM_RANKS_PER_NODE=1)
gridloom_add_python_run(standin 3 standin -m pytest ${here} --framework=cupy --memory=device)
gridloom_add_python_run(leave.host 3 host ${here}/leave.py numpy host)
gridloom_add_python_run(leave.standin 3 standin ${here}/leave.py cupy device)
gridloom_add_python_run(funneled 2 funneled ${here}/funneled.py)
foreach(wait run constructor)
  gridloom_add_python_run(exit.${wait} 2 host ${here}/early_exit.py ${wait})
endforeach()
gridloom_add_python_run(unheard 2 standin ${here}/unheard.py)
set_tests_properties(python.unheard PROPERTIES
  PASS_REGULAR_EXPRESSION "gridloom: [^\n]*on rank 1[^\n]*rank 0" FAIL_REGULAR_EXPRESSION Traceback)
gridloom_add_python_run(example 3 host ${PROJECT_SOURCE_DIR}/examples/python/poisson.py --size 20)

set(python_vtk ${here}/with_vtk.sh ${Python_EXECUTABLE} ${PROJECT_BINARY_DIR}/vtk ${Python_EXECUTABLE})
gridloom_add_python_run(vtk 1 vtk -m pytest ${here}/test_xdmf.py)
set_tests_properties(python.vtk PROPERTIES LABELS slow TIMEOUT 900)

add_test(NAME python.without_mpi COMMAND ${Python_EXECUTABLE} ${here}/without_mpi.py)
set_tests_properties(python.without_mpi PROPERTIES PROCESSORS 3 TIMEOUT 120 ENVIRONMENT
  "GRIDLOOM_TIMEOUT=30;OPENBLAS_NUM_THREADS=1;UCX_NET_DEVICES=lo;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
