# Whole Nets through the public API, against OpenCV's CPU target.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ocl4dnn_network_tests ${sources})
target_link_libraries(ocl4dnn_network_tests PRIVATE ocl4dnn_support ocl4dnn_ext::ocl4dnn_ext GTest::gtest)
find_file(OCL4DNN_DNN_HEADER opencv2/dnn/dnn.hpp PATHS ${OpenCV_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  REQUIRED)
target_compile_definitions(ocl4dnn_network_tests PRIVATE "DNN_HEADER=\"${OCL4DNN_DNN_HEADER}\"")

set(models "*TrainedSsd*:*Seeded*:WithTestData*:TextRecognizer*:VoiceDetector*:Detect*:Threads*:NonFinite*:Repeat*")
# Of the random graphs only the first nine are quick tests, and two of them at every scale.
set(slow "*Vgg512*:*RandomGraphs*/??:*EveryScale/3:*EveryScale/4:*EveryScale/5:*EveryScale/6:*EveryScale/7")
string(APPEND slow ":*EveryScale/8:*EveryScale/9:*TrainedInFp16*")
add_test(NAME slow_network COMMAND ocl4dnn_network_tests --gtest_filter=${slow})
set_tests_properties(slow_network PROPERTIES LABELS slow)
add_test(NAME network_models COMMAND ocl4dnn_network_tests --gtest_filter=${models}-${slow})
add_test(NAME network_layers COMMAND ocl4dnn_network_tests --gtest_filter=-${models}:${slow})
set_tests_properties(network_layers PROPERTIES ENVIRONMENT ${unoptimised_kernels})
# The longest tests start first.
set_tests_properties(network_models network_layers PROPERTIES COST 1000)

# This one needs the library's internals.
add_executable(ocl4dnn_layer_list_test documentation/layer_list_test.cpp)
target_link_libraries(ocl4dnn_layer_list_test PRIVATE ocl4dnn_ext_objects ocl4dnn_support GTest::gtest_main)
add_test(NAME layer_list COMMAND ocl4dnn_layer_list_test)
