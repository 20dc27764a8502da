# The C form of the contract, and its descriptors for reflection.
find_program(PROTOC protoc REQUIRED)

file(GLOB_RECURSE contract CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
set(staged ${CMAKE_CURRENT_BINARY_DIR}/staged)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# protobuf-c rejects `optional`, so it gets a copy with a one-field oneof: the same on the wire.
foreach(name ${contract})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
  file(READ ${name} text)
  string(REGEX REPLACE "\n *optional ([a-z0-9]+) ([a-z_]+) = ([0-9]+);"
         "\noneof has_\\2 { \\1 \\2 = \\3; }" text "${text}")
  file(CONFIGURE OUTPUT ${staged}/${name} CONTENT "@text@" @ONLY)
  list(APPEND inputs ${staged}/${name})
endforeach()

set(names ${contract} google/protobuf/any.proto google/protobuf/timestamp.proto)
foreach(name ${names})
  string(REPLACE .proto .pb-c stem ${generated}/${name})
  list(APPEND outputs ${stem}.c ${stem}.h)
endforeach()
add_custom_command(
  OUTPUT ${outputs}
  COMMAND ${PROTOC} -I${staged} --c_out=${generated} ${names}
  DEPENDS ${inputs})

add_library(quipu_proto STATIC ${outputs})
target_include_directories(quipu_proto SYSTEM PUBLIC ${generated})
target_link_libraries(quipu_proto PUBLIC PkgConfig::protobuf_c)

add_custom_command(
  OUTPUT descriptors.c
  COMMAND ${PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --include_imports --include_source_info
          --descriptor_set_out=descriptors.pb ${contract}
  COMMAND ${CMAKE_COMMAND} -DINPUT=descriptors.pb -DOUTPUT=descriptors.c -DNAME=proto_descriptors
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${inputs} embed.cmake)
add_library(quipu_descriptors STATIC descriptors.c)
