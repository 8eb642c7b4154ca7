# The installed package. Every path in it is relative, so the prefix may be moved.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gridloom)

install(TARGETS gridloom EXPORT gridloom)
install(DIRECTORY include/gridloom TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT gridloom NAMESPACE gridloom:: FILE gridloom-targets.cmake DESTINATION ${package_dir})

write_basic_package_version_file(gridloom-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/gridloom-config.cmake ${PROJECT_BINARY_DIR}/gridloom-config-version.cmake
        DESTINATION ${package_dir})

# A pkg-config file for `target`, if that is built, named as it is but with hyphens. MPI's flags are
# left to its compiler wrappers, since MPIs agree on no package name.
function(gridloom_install_pkg_config target description)
  if(NOT TARGET ${target})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 given "" "LIBDIR;INCLUDEDIR;REQUIRES" "")
  foreach(kind LIBDIR INCLUDEDIR)
    if(NOT given_${kind})
      set(given_${kind} ${CMAKE_INSTALL_${kind}})
    endif()
    string(TOLOWER ${kind} variable)
    cmake_path(ABSOLUTE_PATH given_${kind} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH ${variable} ${CMAKE_INSTALL_PREFIX} ${given_${kind}})
  endforeach()
  file(RELATIVE_PATH prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix ${prefix})

  string(REPLACE _ - name ${target})
  set(requires ${given_REQUIRES})
  get_target_property(library ${target} OUTPUT_NAME)
  if(NOT library)
    set(library ${target})
  endif()
  configure_file(cmake/gridloom.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(modules INCLUDEDIR ${CMAKE_INSTALL_INCLUDEDIR}/gridloom/fortran)
set(drop_in LIBDIR ${CMAKE_INSTALL_LIBDIR}/gridloom/cudecomp/lib
            INCLUDEDIR ${CMAKE_INSTALL_LIBDIR}/gridloom/cudecomp/include)
gridloom_install_pkg_config(gridloom "Transposes and halo exchanges of distributed arrays, for C++20")
gridloom_install_pkg_config(gridloom_fft "Gridloom's FFTs" REQUIRES gridloom)
gridloom_install_pkg_config(gridloom_c "Gridloom for C")
gridloom_install_pkg_config(gridloom_c_fft "Gridloom's FFTs for C" REQUIRES gridloom-c)
gridloom_install_pkg_config(gridloom_fortran "Gridloom for Fortran" ${modules})
gridloom_install_pkg_config(gridloom_fortran_fft "Gridloom's FFTs for Fortran" ${modules}
  REQUIRES gridloom-fortran)
gridloom_install_pkg_config(gridloom_cudecomp "Gridloom's drop-in for cuDecomp" ${drop_in})
gridloom_install_pkg_config(gridloom_cudecomp_fort "Gridloom's drop-in for cuDecomp, for Fortran"
  ${drop_in} REQUIRES gridloom-cudecomp)
