# The engine on a driver that misbehaves. It relies on ELF's symbol interposition.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(ocl4dnn_faulty_driver SHARED ${sources})
target_include_directories(ocl4dnn_faulty_driver INTERFACE .)
target_include_directories(ocl4dnn_faulty_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(ocl4dnn_faulty_driver PRIVATE ${CMAKE_DL_LIBS})
# Preloaded, it also enters the linker that PoCL starts, which has no sanitizer's runtime.
target_compile_options(ocl4dnn_faulty_driver PRIVATE -fno-sanitize=all)
target_link_options(ocl4dnn_faulty_driver PRIVATE -fno-sanitize=all)

add_executable(ocl4dnn_fault_tests calibration_test.cpp failing_calls_test.cpp limits_test.cpp misreading_test.cpp
  shared_memory_test.cpp sizes_test.cpp streams_test.cpp)
target_link_libraries(ocl4dnn_fault_tests PRIVATE ocl4dnn_faulty_driver ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support
  GTest::gtest_main)
target_compile_definitions(ocl4dnn_fault_tests PRIVATE "ENGINE_LIBRARY=\"$<TARGET_FILE:ocl4dnn_ext>\""
  "FAULTY_DRIVER=\"$<TARGET_FILE:ocl4dnn_faulty_driver>\"")
set(slow EachCallFails.WhileTuning:EachCallFails.InADetector:EachCallFails.WhileSampling:EachCallFails.WithAWarm*)
add_test(NAME faults COMMAND ocl4dnn_fault_tests --gtest_filter=-${slow}:Misreading*)
add_test(NAME misreading COMMAND ocl4dnn_fault_tests --gtest_filter=Misreading*)
set_tests_properties(misreading PROPERTIES ENVIRONMENT ${unoptimised_kernels})
add_test(NAME slow_faults COMMAND ocl4dnn_fault_tests --gtest_filter=${slow})
set_tests_properties(slow_faults PROPERTIES LABELS slow)

add_executable(ocl4dnn_umat_tests umat_test.cpp)
target_link_libraries(ocl4dnn_umat_tests PRIVATE ocl4dnn_faulty_driver ocl4dnn_ext::ocl4dnn_ext ocl4dnn_support
  GTest::gtest_main)
add_test(NAME umat COMMAND ocl4dnn_umat_tests)
set_tests_properties(umat PROPERTIES ENVIRONMENT ${unoptimised_kernels})

if(TARGET ocl4dnn)
  add_python_test(bad_driver "${CMAKE_CURRENT_SOURCE_DIR}" ENVIRONMENT "OCL4DNN_TOOL=$<TARGET_FILE:ocl4dnn>"
    "FAULTY_DRIVER=$<TARGET_FILE:ocl4dnn_faulty_driver>" "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../tool")
endif()
