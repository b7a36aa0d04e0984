# The module as a part of OpenCV's own build. The module's CMakeLists.txt includes this, with `sources` set.
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

find_package(OpenCL QUIET)
find_path(OCL4DNN_OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT OpenCL_FOUND OR NOT OCL4DNN_OPENCL_HPP_DIR)
  message(STATUS "Skipping ocl4dnn_ext: it needs the OpenCL loader and CL/opencl.hpp, which were not both found")
  ocv_module_disable(ocl4dnn_ext)
endif()

set(the_description "An OpenCL engine for cv::dnn::Net")
# opencv_world is compiled as C++11.
set(OPENCV_MODULE_IS_PART_OF_WORLD OFF)
ocv_add_module(ocl4dnn_ext opencv_core opencv_imgproc opencv_dnn WRAP python)

set(CMAKE_CXX_STANDARD 17)
# The last two are set off by dnn's own headers.
ocv_warnings_disable(CMAKE_CXX_FLAGS -Wmissing-field-initializers -Wsign-promo -Wsign-compare -Wunused-parameter)

option(OCL4DNN_TAKE_OVER "Make ocl4dnn_ext the OpenCL target of dnn" ON)
set(takes_over ${OCL4DNN_TAKE_OVER})
if(takes_over AND (BUILD_opencv_world OR NOT OPENCV_VERSION_MAJOR EQUAL 4 OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux"))
  message(STATUS "dnn keeps its own OpenCL target: ocl4dnn_ext takes it over only in OpenCV 4 on Linux, and not in "
    "opencv_world")
  set(takes_over OFF)
endif()
if(takes_over)
  foreach(name drop_in fused_timings memory_cap shadowed_net)
    list(APPEND sources "${root}/apps/preload/${name}.cpp")
  endforeach()
endif()

# OpenCV's binding generator would read any HEADERS. It reads misc/python instead.
ocv_set_module_sources(SOURCES ${sources})
install(DIRECTORY include/opencv2 DESTINATION "${OPENCV_INCLUDE_INSTALL_PATH}" COMPONENT dev PATTERN private.hpp EXCLUDE)
ocv_module_include_directories("${CMAKE_CURRENT_SOURCE_DIR}/src" ${OpenCL_INCLUDE_DIRS} "${OCL4DNN_OPENCL_HPP_DIR}"
  ${Protobuf_INCLUDE_DIRS})
ocv_create_module(${OpenCL_LIBRARIES} ${Protobuf_LIBRARIES})
# OpenCV's layer factory keeps pointers into the library, so it must never be unloaded.
target_link_options(${the_module} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
if(takes_over)
  include("${root}/cmake/hook_dnn.cmake")
  hook_dnn(${the_module} "${root}/apps/preload")
endif()

# The programs are the standalone build's, under OpenCV's names.
if(NOT HAVE_opencv_imgproc OR NOT (BUILD_TESTS OR BUILD_PERF_TESTS OR BUILD_EXAMPLES))
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS "${root}/support/*.cpp")
add_library(ocl4dnn_support STATIC EXCLUDE_FROM_ALL ${support_sources})
set_property(SOURCE "${root}/support/files.cpp" PROPERTY COMPILE_DEFINITIONS OCL4DNN_SOURCE_DIR="${root}")
ocv_target_include_modules(ocl4dnn_support "${root}" ${the_module} opencv_core opencv_imgproc opencv_dnn)

function(add_program target)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;MODULES;LIBRARIES")
  list(APPEND program_MODULES ${the_module} opencv_dnn opencv_imgproc opencv_core)
  ocv_add_executable(${target} ${program_SOURCES})
  ocv_target_include_modules(${target} "${root}" ${program_MODULES})
  ocv_target_link_libraries(${target} PRIVATE ocl4dnn_support ${program_MODULES} ${program_LIBRARIES}
    ${OPENCV_LINKER_LIBS})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${EXECUTABLE_OUTPUT_PATH}")
endfunction()

if(BUILD_TESTS)
  # The copy in opencv_ts is too old for these tests.
  find_package(GTest QUIET)
  if(GTest_FOUND)
    file(GLOB test_sources CONFIGURE_DEPENDS test/network/*.cpp)
    add_program(opencv_test_ocl4dnn_ext SOURCES ${test_sources} LIBRARIES GTest::gtest)
    set_property(SOURCE test/network/methods_test.cpp PROPERTY COMPILE_DEFINITIONS
      DNN_HEADER="${OPENCV_MODULE_opencv_dnn_LOCATION}/include/opencv2/dnn/dnn.hpp")
    add_dependencies(opencv_tests opencv_test_ocl4dnn_ext)
    ocv_add_test_from_target(opencv_test_ocl4dnn_ext Accuracy opencv_test_ocl4dnn_ext)
  else()
    message(STATUS "Skipping opencv_test_ocl4dnn_ext: it needs GoogleTest, which was not found")
  endif()
endif()

if(BUILD_PERF_TESTS)
  set(perf_sources exported_networks.cpp frames.cpp main.cpp measure.cpp rows.cpp timing.cpp)
  list(TRANSFORM perf_sources PREPEND "${root}/perf/")
  add_program(opencv_perf_ocl4dnn_ext SOURCES ${perf_sources})
  add_dependencies(opencv_perf_tests opencv_perf_ocl4dnn_ext)
endif()

if(BUILD_EXAMPLES)
  include("${root}/samples/ssd_detect/libraries.cmake")
  if(NOT ssd_detect_lacks AND HAVE_opencv_imgcodecs AND HAVE_opencv_videoio)
    set(sample example_ocl4dnn_ext_ssd_detect)
    add_program(${sample} SOURCES ${ssd_detect_sources} MODULES opencv_imgcodecs opencv_videoio
      LIBRARIES ssd_detect_libraries)
    file(STRINGS "${root}/CMakeLists.txt" project_line REGEX "^project")
    string(REGEX REPLACE ".* VERSION ([^ ]+).*" "\\1" version "${project_line}")
    target_compile_definitions(${sample} PRIVATE SSD_DETECT_VERSION="${version}")
    if(HAVE_opencv_highgui)
      target_compile_definitions(${sample} PRIVATE SSD_DETECT_HAVE_HIGHGUI)
      ocv_target_include_modules(${sample} opencv_highgui)
      ocv_target_link_libraries(${sample} PRIVATE opencv_highgui)
    endif()
  else()
    message(STATUS "Skipping ssd_detect: it needs imgcodecs, videoio, FFmpeg, ICU, CLI11 and nlohmann-json")
  endif()
endif()
