add_library(
  quipu_base STATIC
  arena.c buffer.c file.c instant.c json.c json_check.c memory.c message.c report.c status.c text.c
  thread.c)
target_link_libraries(quipu_base PUBLIC quipu_proto ${UNISTRING} Threads::Threads)
