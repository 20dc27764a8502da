pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

add_executable(
  quipu-bench
  driver/calls.c driver/eraser.c driver/events.c driver/fan.c driver/followers.c driver/load.c
  driver/main.c driver/measurement.c driver/peers.c driver/pipeline.c driver/postgres.c
  driver/requests.c driver/stubs.c)
target_link_libraries(quipu-bench PRIVATE quipu_client PkgConfig::grpc PkgConfig::libpq
                                          ${CMAKE_DL_LIBS})
