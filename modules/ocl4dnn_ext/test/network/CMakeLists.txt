# Whole Nets through the public API, against OpenCV's CPU target.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ocl4dnn_network_tests ${sources})
target_link_libraries(ocl4dnn_network_tests PRIVATE ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support GTest::gtest)
add_test(NAME network COMMAND ocl4dnn_network_tests)
# The longest test starts first.
set_tests_properties(network PROPERTIES COST 1000)

# This one needs the library's internals.
add_executable(ocl4dnn_layer_list_test documentation/layer_list_test.cpp)
target_link_libraries(ocl4dnn_layer_list_test PRIVATE ocl4dnn_ext_objects ocl4dnn_support GTest::gtest_main)
add_test(NAME layer_list COMMAND ocl4dnn_layer_list_test)
