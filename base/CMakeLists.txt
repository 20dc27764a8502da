add_library(quipu_base STATIC arena.c buffer.c instant.c json.c json_check.c memory.c message.c
                              status.c text.c)
target_link_libraries(quipu_base PUBLIC quipu_proto ${UNISTRING})
