add_python_test(layout "${CMAKE_CURRENT_SOURCE_DIR}")
