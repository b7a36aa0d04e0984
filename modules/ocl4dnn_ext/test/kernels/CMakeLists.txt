# Single jobs on a test bench, against the host reference.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ocl4dnn_kernel_tests ${sources})
target_link_libraries(ocl4dnn_kernel_tests PRIVATE ocl4dnn_sweep ocl4dnn_ext_objects GTest::gtest_main)
add_test(NAME kernels COMMAND ocl4dnn_kernel_tests)
set_tests_properties(kernels PROPERTIES ENVIRONMENT ${unoptimised_kernels})
