pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

add_executable(quipu-bench driver/events.c driver/load.c driver/main.c driver/postgres.c
                           driver/quipu.c)
target_link_libraries(quipu-bench PRIVATE quipu_base PkgConfig::grpc PkgConfig::libpq)
