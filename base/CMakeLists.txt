add_library(
  quipu_base STATIC
  abseil.c arena.c buffer.c failure.c file.c instant.c json.c json_check.c memory.c message.c
  message_decode.c message_field.c report.c status.c text.c budget.c histogram.c pointer.c thread.c
  schema/chain.c schema/decimal.c schema/fields.c schema/mapping.c schema/merge.c schema/operations.c
  schema/policy.c schema/schema.c schema/step.c schema/tree.c schema/upcaster.c schema/value.c)
target_link_libraries(quipu_base PUBLIC quipu_proto ${UNISTRING} Threads::Threads)

add_library(quipu_pem STATIC pem.c)
target_link_libraries(quipu_pem PUBLIC quipu_base PRIVATE PkgConfig::openssl)
