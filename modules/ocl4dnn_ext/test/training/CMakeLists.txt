# Gradients, their kernels, and `ocl4dnn train`.
add_executable(ocl4dnn_training_tests kernels_test.cpp recurrence_test.cpp)
target_link_libraries(ocl4dnn_training_tests PRIVATE ocl4dnn_training ocl4dnn_sweep ocl4dnn_ext_objects
  GTest::gtest_main)
add_test(NAME training_kernels COMMAND ocl4dnn_training_tests)
set_tests_properties(training_kernels PROPERTIES ENVIRONMENT ${unoptimised_kernels})

if(NOT TARGET ocl4dnn OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()
# .ci/profiles compiles what this writes.
add_executable(ocl4dnn_training_programs training_programs.cpp)
target_link_libraries(ocl4dnn_training_programs PRIVATE ocl4dnn_training ocl4dnn_kernel_folder ocl4dnn_ext_objects)

# .ci/pytorch runs test_autograd.py.
foreach(name gradients solver fashion whole_runs)
  add_python_test(training_${name} "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py" IMPORTS cv2 google.protobuf
    ENVIRONMENT "OCL4DNN_TOOL=$<TARGET_FILE:ocl4dnn>")
endforeach()
set_tests_properties(training_whole_runs PROPERTIES LABELS slow)
