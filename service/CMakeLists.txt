add_executable(
  quipud
  address.c main.c methods.c options.c
  counters.c
  handlers/admin.c handlers/append.c handlers/groups.c handlers/health.c handlers/privacy.c
  handlers/read.c handlers/reflection.c handlers/schemas.c handlers/snapshots.c
  transport/answering.c transport/call.c transport/loop.c transport/pool.c
  transport/server.c)
target_link_libraries(quipud PRIVATE quipu_store quipu_descriptors PkgConfig::grpc)
