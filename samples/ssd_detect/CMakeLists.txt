include(libraries.cmake)
foreach(module opencv_imgcodecs opencv_videoio)
  if(NOT TARGET ${module})
    list(APPEND ssd_detect_lacks ${module})
  endif()
endforeach()
if(ssd_detect_lacks)
  message(NOTICE "Skipping ssd_detect: these were not found: ${ssd_detect_lacks}")
  return()
endif()

option(OCL4DNN_WITH_HIGHGUI "Let ssd_detect open windows, where OpenCV has highgui" ON)

add_executable(ssd_detect ${ssd_detect_sources})
target_link_libraries(ssd_detect PRIVATE ocl4dnn_support ocl4dnn_ext::ocl4dnn_ext opencv_imgcodecs opencv_videoio
  ssd_detect_libraries Threads::Threads)
set_property(SOURCE settings.cpp PROPERTY COMPILE_DEFINITIONS SSD_DETECT_VERSION="${PROJECT_VERSION}")
# These are mostly header-only libraries, which take longer to optimise than they will ever run.
set_property(SOURCE settings.cpp json_lines.cpp label_protobuf.cpp PROPERTY COMPILE_OPTIONS ${unoptimised})
if(OCL4DNN_WITH_HIGHGUI AND TARGET opencv_highgui)
  set_property(SOURCE windows.cpp PROPERTY COMPILE_DEFINITIONS SSD_DETECT_HAVE_HIGHGUI)
  target_link_libraries(ssd_detect PRIVATE opencv_highgui)
endif()
install(TARGETS ssd_detect)

if(OCL4DNN_BUILD_TESTS)
  add_python_test(ssd_detect "${CMAKE_CURRENT_SOURCE_DIR}/test" IMPORTS av cv2 PIL
    ENVIRONMENT "SSD_DETECT=$<TARGET_FILE:ssd_detect>" "PYTEST_ADDOPTS=-m 'not slow'")
  add_python_test(slow_ssd_detect "${CMAKE_CURRENT_SOURCE_DIR}/test" IMPORTS av cv2 PIL
    ENVIRONMENT "SSD_DETECT=$<TARGET_FILE:ssd_detect>" "PYTEST_ADDOPTS=-m slow")
  set_tests_properties(slow_ssd_detect PROPERTIES LABELS slow)
endif()
