add_executable(copy_log copy_log.c)
target_link_libraries(copy_log PRIVATE quipu_base PkgConfig::rocksdb)

add_executable(edit_db edit_db.c)
target_link_libraries(edit_db PRIVATE quipu_store)

add_library(faults MODULE faults.c)
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(pipeline_appends pipeline_appends.c)
target_link_libraries(pipeline_appends PRIVATE quipu_client)
