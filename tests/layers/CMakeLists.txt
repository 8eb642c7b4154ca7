foreach(script check mutants)
  add_test(NAME layers.${script}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${PROJECT_SOURCE_DIR})
endforeach()
