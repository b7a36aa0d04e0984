if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT SKBUILD)
  add_subdirectory(preload)
endif()
add_subdirectory(ocl4dnn)
