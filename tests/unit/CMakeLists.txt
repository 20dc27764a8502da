pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# A program for each test_*.c.
file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE quipu_store PkgConfig::cmocka)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(test_events PRIVATE quipu_client)

add_subdirectory(../e2e/tools tools)
