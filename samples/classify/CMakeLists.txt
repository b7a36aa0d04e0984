if(NOT TARGET opencv_imgcodecs)
  message(NOTICE "Skipping classify: it needs opencv_imgcodecs, which was not found")
  return()
endif()

add_executable(classify main.cpp blocks.cpp)
target_link_libraries(classify PRIVATE ocl4dnn_support ocl4dnn_ext::ocl4dnn_ext opencv_imgcodecs)

if(OCL4DNN_BUILD_TESTS AND TARGET ocl4dnn_faulty_driver AND TARGET ocl4dnn)
  add_python_test(classify "${CMAKE_CURRENT_SOURCE_DIR}/test" ENVIRONMENT "CLASSIFY=$<TARGET_FILE:classify>"
    "OCL4DNN_TOOL=$<TARGET_FILE:ocl4dnn>" "FAULTY_DRIVER=$<TARGET_FILE:ocl4dnn_faulty_driver>"
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/modules/ocl4dnn_ext/test/tool")
endif()
