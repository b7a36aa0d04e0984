add_library(ocl4dnn_perf_rows OBJECT recurrent_rows.cpp rows.cpp timing.cpp)
target_link_libraries(ocl4dnn_perf_rows PUBLIC ocl4dnn_support)

add_executable(ocl4dnn_perf exported_networks.cpp frames.cpp main.cpp measure.cpp)
target_link_libraries(ocl4dnn_perf PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_perf_rows)

add_executable(ocl4dnn_sizes_bench sizes.cpp)
target_link_libraries(ocl4dnn_sizes_bench PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_perf_rows)

add_executable(ocl4dnn_yolo_bench yolo_frame.cpp)
target_link_libraries(ocl4dnn_yolo_bench PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_perf_rows)

add_executable(ocl4dnn_rnn_bench recurrent_gradients.cpp rnn_bench.cpp)
target_link_libraries(ocl4dnn_rnn_bench PRIVATE ocl4dnn_training ocl4dnn_ext_objects ocl4dnn_perf_rows)
if(TARGET ocl4dnn_net_methods)
  target_link_libraries(ocl4dnn_rnn_bench PRIVATE ocl4dnn_net_methods)
  # That file finds OpenCV's methods by the names of its own.
  set_target_properties(ocl4dnn_rnn_bench PROPERTIES ENABLE_EXPORTS ON)
endif()

add_test(NAME rnn_bench COMMAND ocl4dnn_rnn_bench --rows lstm-512-16)
set_tests_properties(rnn_bench PROPERTIES LABELS slow)

find_package(CLI11 REQUIRED)
add_executable(ocl4dnn_kernel_sweep exported_networks.cpp kernel_sweep.cpp schedules.cpp)
target_link_libraries(ocl4dnn_kernel_sweep PRIVATE ocl4dnn_ext_objects ocl4dnn_perf_rows CLI11::CLI11)

find_package(GTest REQUIRED)
add_executable(ocl4dnn_shipped_tuning_tests shipped_tuning_test.cpp schedules.cpp)
target_link_libraries(ocl4dnn_shipped_tuning_tests PRIVATE ocl4dnn_ext_objects ocl4dnn_perf_rows GTest::gtest_main)
add_test(NAME shipped_tuning COMMAND ocl4dnn_shipped_tuning_tests)

# The tests' driver counts what the engine holds on the device.
if(TARGET ocl4dnn_faulty_driver)
  add_executable(ocl4dnn_soak soak.cpp memory_watch.cpp)
  target_link_libraries(ocl4dnn_soak PRIVATE ocl4dnn_faulty_driver ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support)
  add_test(NAME soak COMMAND ocl4dnn_soak --small --frames 1000 --nets 100 --sizes 50)
  set_tests_properties(soak PROPERTIES LABELS slow)
endif()
