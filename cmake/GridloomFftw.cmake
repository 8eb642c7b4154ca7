# Finds FFTW in both precisions, and sets GRIDLOOM_HAS_FFT if it does. Without FFTW, gridloom::fft
# transforms only on a GPU.

gridloom_optional(GRIDLOOM_FFT "Build gridloom::fft, with FFTW for the host")
set(GRIDLOOM_HAS_FFT OFF)
if(GRIDLOOM_FFT STREQUAL "OFF")
  gridloom_found(FFT "not built: GRIDLOOM_FFT=OFF")
  return()
endif()

set(hints HINTS ${FFTW_ROOT} ENV FFTW_ROOT ENV FFTW_HOME ENV FFTW_DIR)
find_path(GRIDLOOM_FFTW_INCLUDE_DIR fftw3.h ${hints} PATH_SUFFIXES include ../include)
find_library(GRIDLOOM_FFTW_LIBRARY fftw3 ${hints} PATH_SUFFIXES lib lib64)
find_library(GRIDLOOM_FFTWF_LIBRARY fftw3f ${hints} PATH_SUFFIXES lib lib64)
if(NOT GRIDLOOM_FFTW_INCLUDE_DIR OR NOT GRIDLOOM_FFTW_LIBRARY OR NOT GRIDLOOM_FFTWF_LIBRARY)
  gridloom_missing(GRIDLOOM_FFT "FFT on the host"
    "fftw3.h, libfftw3 and libfftw3f are not in FFTW_ROOT or among the system's")
  return()
endif()

add_library(gridloom_fftw_libraries INTERFACE IMPORTED)
target_include_directories(gridloom_fftw_libraries INTERFACE ${GRIDLOOM_FFTW_INCLUDE_DIR})
target_link_libraries(gridloom_fftw_libraries INTERFACE
  ${GRIDLOOM_FFTW_LIBRARY} ${GRIDLOOM_FFTWF_LIBRARY})
set(GRIDLOOM_HAS_FFT ON)
gridloom_found(FFT "on ${GRIDLOOM_FFTW_LIBRARY}")
