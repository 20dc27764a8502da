add_library(
  quipu_base STATIC
  arena.c buffer.c failure.c file.c instant.c json.c json_check.c memory.c message.c report.c status.c text.c
  pointer.c thread.c
  schema/fields.c schema/merge.c schema/policy.c schema/schema.c)
target_link_libraries(quipu_base PUBLIC quipu_proto ${UNISTRING} Threads::Threads)
