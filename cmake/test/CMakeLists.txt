add_python_test(install "${CMAKE_CURRENT_SOURCE_DIR}"
  ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR}" "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}"
              "CXX=${CMAKE_CXX_COMPILER}")

# Never run from here: this only keeps the program under the project's warnings and lint.
add_library(ocl4dnn_user_program OBJECT EXCLUDE_FROM_ALL user_program/main.cpp)
target_link_libraries(ocl4dnn_user_program PRIVATE ocl4dnn_ext::ocl4dnn_ext)
