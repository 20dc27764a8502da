file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c groups/*.c import/*.c schema/*.c)
add_executable(quipu ${sources})
target_link_libraries(quipu PRIVATE quipu_client PkgConfig::sodium)
