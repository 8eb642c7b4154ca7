enable_language(C)
add_executable(c_transpose transpose.c)
target_link_libraries(c_transpose PRIVATE gridloom::c)
