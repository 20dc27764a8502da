add_library(quipu_crypto STATIC hash.c random.c)
target_link_libraries(quipu_crypto PUBLIC quipu_base PkgConfig::sodium)
