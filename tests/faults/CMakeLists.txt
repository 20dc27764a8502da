add_library(recorder MODULE recorder.c)
set_target_properties(recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
