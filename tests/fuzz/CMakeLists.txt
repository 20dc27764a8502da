pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

add_library(fuzz_harness STATIC harness/fixture.c harness/fuzz.c harness/peer.c)
target_link_libraries(fuzz_harness PUBLIC quipu_store PkgConfig::jansson)

# A fuzzer for each file. Other builds only compile them, for the linter and to keep them current.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  if(QUIPU_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
endforeach()

target_sources(fuzz_requests PRIVATE harness/mutator.c)
if(QUIPU_FUZZ)
  set(cli event_print.c import/line.c json_line.c one_event.c output.c table.c terminal.c
          time_text.c)
  list(TRANSFORM cli PREPEND ${PROJECT_SOURCE_DIR}/clients/cli/)
  target_sources(fuzz_import_lines PRIVATE ${cli})
  target_sources(fuzz_key_slots PRIVATE ${PROJECT_SOURCE_DIR}/service/access/token.c
                                        ${PROJECT_SOURCE_DIR}/service/access/token_set.c)
endif()
