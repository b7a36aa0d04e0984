# The command-line tool and the drop-in, seen from outside.
if(NOT TARGET ocl4dnn OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

add_executable(ocl4dnn_installation_tests installation_checks_test.cpp)
target_link_libraries(ocl4dnn_installation_tests PRIVATE ocl4dnn_installation_checks ocl4dnn_support GTest::gtest_main)
add_test(NAME installation_checks COMMAND ocl4dnn_installation_tests)

set(environment "OCL4DNN_TOOL=$<TARGET_FILE:ocl4dnn>")
add_python_test(tool "${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py" ENVIRONMENT "${environment}")
add_python_test(tuning "${CMAKE_CURRENT_SOURCE_DIR}/test_tuning.py" ENVIRONMENT "${environment}")
add_python_test(full_doctor "${CMAKE_CURRENT_SOURCE_DIR}/test_full_doctor.py"
  ENVIRONMENT "${environment}" "FAULTY_DRIVER=$<TARGET_FILE:ocl4dnn_faulty_driver>")
set_tests_properties(full_doctor PROPERTIES LABELS slow)
# It then finds the sweep's programs in the driver's cache.
set_property(TEST full_doctor PROPERTY DEPENDS kernels)

# It knows nothing of the engine.
add_executable(ocl4dnn_drop_in_tests drop_in_test.cpp)
target_link_libraries(ocl4dnn_drop_in_tests PRIVATE ocl4dnn_support GTest::gtest_main ${CMAKE_DL_LIBS})
set_target_properties(ocl4dnn_drop_in_tests PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME drop_in COMMAND ocl4dnn run -- $<TARGET_FILE:ocl4dnn_drop_in_tests>)
add_python_test(drop_in_programs "${CMAKE_CURRENT_SOURCE_DIR}/test_drop_in_programs.py" IMPORTS cv2
  ENVIRONMENT "${environment}")
