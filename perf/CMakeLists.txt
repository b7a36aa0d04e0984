add_executable(ocl4dnn_perf main.cpp measure.cpp rows.cpp)
target_link_libraries(ocl4dnn_perf PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support)
