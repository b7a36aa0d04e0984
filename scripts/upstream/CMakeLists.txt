# OpenCV's own dnn tests that need no data, built unmodified against the installed libraries.
cmake_minimum_required(VERSION 3.20)
project(upstream_dnn_tests LANGUAGES CXX)

set(OPENCV_SOURCE "" CACHE PATH "The source of the installed version of OpenCV")
set(modules "${OPENCV_SOURCE}/modules")
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs dnn)
find_package(Threads REQUIRED)

# Stand-ins for the headers that OpenCV's own build generates.
set(generated "${PROJECT_BINARY_DIR}/generated")
file(CONFIGURE OUTPUT "${generated}/opencv_tests_config.hpp" CONTENT "")
file(CONFIGURE OUTPUT "${generated}/cv_cpu_config.h" CONTENT "#define CV_CPU_BASELINE_FEATURES 0\n")
file(CONFIGURE OUTPUT "${generated}/cvconfig.h" CONTENT "#define HAVE_OPENCL\n#define HAVE_PTHREAD\n")

file(GLOB framework "${modules}/ts/src/*.cpp")
add_library(ts STATIC ${framework})
target_include_directories(ts BEFORE PUBLIC "${generated}" "${modules}/ts/include" "${modules}/core/include"
  "${modules}/dnn/include")
target_compile_definitions(ts PUBLIC __OPENCV_BUILD __OPENCV_TESTS)
target_compile_options(ts PUBLIC -w)
target_link_libraries(ts PUBLIC ${OpenCV_LIBS} Threads::Threads)

function(add_suite kind)
  list(TRANSFORM ARGN PREPEND "${modules}/dnn/${kind}/")
  add_executable(opencv_${kind}_dnn ${ARGN})
  target_link_libraries(opencv_${kind}_dnn PRIVATE ts)
endfunction()
add_suite(test test_main.cpp test_common.cpp npy_blob.cpp test_halide_layers.cpp test_layers.cpp test_misc.cpp)
add_suite(perf perf_main.cpp perf_common.cpp perf_convolution.cpp)
