add_executable(ocl4dnn_perf frames.cpp main.cpp measure.cpp rows.cpp)
target_link_libraries(ocl4dnn_perf PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support)

add_executable(ocl4dnn_kernel_sweep kernel_sweep.cpp rows.cpp)
target_link_libraries(ocl4dnn_kernel_sweep PRIVATE ocl4dnn_ext_objects ocl4dnn_support)
