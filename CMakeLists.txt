cmake_minimum_required(VERSION 3.20)
project(ocl4dnn_ext VERSION 0.1.0 DESCRIPTION "An OpenCL engine for cv::dnn::Net" LANGUAGES CXX)

option(OCL4DNN_BUILD_TESTS "Build the tests" ON)
option(OCL4DNN_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(NOT MSVC)
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                      $<$<BOOL:${OCL4DNN_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

# Installed programs find the library wherever the prefix is, and an OpenCV that lies outside the system's folders.
include(GNUInstallDirs)
file(RELATIVE_PATH libdir_from_bindir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${libdir_from_bindir}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(OpenCV REQUIRED COMPONENTS core imgproc dnn)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
if(OCL4DNN_BUILD_TESTS)
  enable_testing()
  include(cmake/python_test.cmake)
endif()

add_subdirectory(support)
add_subdirectory(modules/ocl4dnn_ext)
add_subdirectory(samples/ssd_detect)
if(OCL4DNN_BUILD_TESTS)
  add_subdirectory(perf)
  add_subdirectory(cmake/test)
endif()

include(cmake/packaging.cmake)
