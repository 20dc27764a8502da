set(console ${PROJECT_SOURCE_DIR}/clients/console)
file(GLOB_RECURSE console_files CONFIGURE_DEPENDS RELATIVE ${console} ${console}/*.html
     ${console}/*.css ${console}/*.js ${console}/*.svg)
list(JOIN console_files , console_list)
list(TRANSFORM console_files PREPEND ${console}/)
add_custom_command(
  OUTPUT console.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${console} -DFILES=${console_list} -DOUTPUT=console.c -P
          ${CMAKE_CURRENT_SOURCE_DIR}/http/console.cmake
  DEPENDS ${console_files} http/console.cmake)

add_executable(
  quipud
  address.c main.c methods.c options.c
  console.c counters.c grpc_log.c
  http/api.c http/arguments.c http/exposition.c http/http.c http/message_json.c http/metrics.c
  http/origin.c http/routes.c http/tls.c
  access/certificates.c access/gate.c access/reloader.c access/settings.c access/token.c
  access/token_command.c access/token_file.c access/token_set.c
  handlers/admin.c handlers/append.c handlers/groups.c handlers/health.c handlers/privacy.c
  handlers/read.c handlers/reflection.c handlers/schemas.c handlers/snapshots.c
  transport/answering.c transport/call.c transport/credentials.c transport/loop.c
  transport/pool.c transport/server.c)
target_link_libraries(quipud PRIVATE quipu_store quipu_descriptors quipu_pem PkgConfig::grpc)
target_link_libraries(quipud PRIVATE PkgConfig::microhttpd PkgConfig::gnutls)

# conda-forge's jemalloc has aligned_alloc under another name, so it would be asked to free what
# glibc allocated. The sanitizers have allocators of their own.
include(CheckLibraryExists)
check_library_exists(jemalloc __aligned_alloc "${jemalloc_LIBDIR}" JEMALLOC_IS_PARTIAL)
if(NOT JEMALLOC_IS_PARTIAL AND NOT QUIPU_SANITIZE AND NOT QUIPU_SANITIZE_THREADS)
  # The linker sees no use of malloc before link-time optimisation, and would drop the library.
  target_link_libraries(quipud PRIVATE -Wl,--push-state,--no-as-needed ${jemalloc_LINK_LIBRARIES}
                                       -Wl,--pop-state)
endif()

# From gRPC 1.65, whose core is version 42, its log can be redirected only from C++.
target_compile_definitions(quipud PRIVATE GRPC_HAS_LOG_HOOK=$<VERSION_LESS:${grpc_VERSION},42>)
