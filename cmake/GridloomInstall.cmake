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
