# Included ahead of every target on Windows.
add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _USE_MATH_DEFINES _CRT_NONSTDC_NO_WARNINGS _CRT_SECURE_NO_WARNINGS)
if(MSVC)
  string(APPEND CMAKE_CXX_FLAGS " /utf-8 /bigobj")
else()
  string(APPEND CMAKE_CXX_FLAGS " -Wa,-mbig-obj")
endif()

# The manifest makes UTF-8 a program's code page, so that its arguments and OpenCV's file names may have any letter.
enable_language(RC)
add_library(ocl4dnn_manifest INTERFACE IMPORTED)
set(manifest "${CMAKE_CURRENT_LIST_DIR}/utf8.manifest")
if(NOT MSVC)
  file(CONFIGURE OUTPUT utf8.rc CONTENT "1 24 \"${manifest}\"\n")
  set(manifest "${CMAKE_CURRENT_BINARY_DIR}/utf8.rc")
endif()
target_sources(ocl4dnn_manifest INTERFACE "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${manifest}>")
link_libraries($<BUILD_INTERFACE:ocl4dnn_manifest>)
