add_library(
  quipu_client STATIC
  call.c connection.c events.c failure.c groups.c pipeline.c quipu.c security.c)
target_link_libraries(quipu_client PUBLIC quipu_base PRIVATE quipu_pem PkgConfig::grpc)
