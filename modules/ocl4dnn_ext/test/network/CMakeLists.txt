# Whole Nets through the public API, against OpenCV's CPU target.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ocl4dnn_network_tests ${sources})
target_link_libraries(ocl4dnn_network_tests PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support GTest::gtest)
add_test(NAME network COMMAND ocl4dnn_network_tests)
