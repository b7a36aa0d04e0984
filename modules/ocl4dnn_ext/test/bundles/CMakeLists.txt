# Bundles, through the tool and on the mock driver of ../faults.
if(NOT TARGET ocl4dnn OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

set(environment "OCL4DNN_TOOL=$<TARGET_FILE:ocl4dnn>" "FAULTY_DRIVER=$<TARGET_FILE:ocl4dnn_faulty_driver>"
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../tool")
add_python_test(bundles "${CMAKE_CURRENT_SOURCE_DIR}/test_bundles.py" ENVIRONMENT ${environment})
