# Makes the target ssd_detect_libraries of all that the program needs beside OpenCV, or else sets ssd_detect_lacks.
# Sets ssd_detect_sources too.
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/embed_files.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/protobuf.cmake")
find_package(CLI11 QUIET)
find_package(nlohmann_json QUIET)
find_package(PkgConfig QUIET)

# An OpenCV with a prefix of its own may have brought these along, and their headers then hide the system's.
set(prefixes "${CMAKE_PREFIX_PATH}")
list(PREPEND CMAKE_PREFIX_PATH ${OpenCV_INSTALL_PATH})
if(PKG_CONFIG_FOUND)
  pkg_check_modules(FFmpeg QUIET IMPORTED_TARGET libavformat>=58.76 libavcodec libavutil libswscale)
  pkg_check_modules(ICU QUIET IMPORTED_TARGET icu-uc)
endif()
set(CMAKE_PREFIX_PATH "${prefixes}")

add_library(ssd_detect_libraries INTERFACE)
set(ssd_detect_lacks "")
foreach(library CLI11::CLI11 nlohmann_json::nlohmann_json protobuf::libprotobuf PkgConfig::FFmpeg PkgConfig::ICU)
  if(TARGET ${library})
    target_link_libraries(ssd_detect_libraries INTERFACE ${library})
  else()
    list(APPEND ssd_detect_lacks ${library})
  endif()
endforeach()

file(GLOB ssd_detect_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.cpp")
set(digits digits.prototxt digits.caffemodel scene.jpg)
list(TRANSFORM digits PREPEND "${CMAKE_CURRENT_LIST_DIR}/../../testdata/digits/")
embed_files(ssd_detect_sources digitsFiles ${digits})
