if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(preload)
endif()
add_subdirectory(ocl4dnn)
