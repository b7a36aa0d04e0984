file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# Only the tool and the tests need the sweep.
set(sweep_sources ${sources})
list(FILTER sweep_sources INCLUDE REGEX "sweep[^/]*$")
set(net_methods "${CMAKE_CURRENT_SOURCE_DIR}/src/api/net_methods.cpp")
file(GLOB_RECURSE training_sources CONFIGURE_DEPENDS src/training/*.cpp)
list(REMOVE_ITEM sources ${sweep_sources} ${net_methods} ${training_sources})

include(../../cmake/embed_files.cmake)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS src/*.cl src/*.h)
embed_files(sources kernelFiles ${kernels})
file(GLOB shipped_tuning CONFIGURE_DEPENDS src/store/shipped/*)
embed_files(sources shippedTuningFiles ${shipped_tuning})

include(../../cmake/protobuf.cmake)
set(schemas "${CMAKE_CURRENT_SOURCE_DIR}/src/readers/caffe/caffe.proto" "${CMAKE_CURRENT_SOURCE_DIR}/src/readers/onnx/onnx.proto")
set(descriptors "${CMAKE_CURRENT_BINARY_DIR}/schemas.pb")
add_custom_command(OUTPUT "${descriptors}" DEPENDS ${schemas} VERBATIM
  COMMAND "${OCL4DNN_PROTOC}" "--proto_path=${CMAKE_CURRENT_SOURCE_DIR}/src" "--descriptor_set_out=${descriptors}" ${schemas})
embed_files(sources schemaFiles "${descriptors}")

# Reached through OPENCV_EXTRA_MODULES_PATH.
if(PROJECT_NAME STREQUAL "OpenCV")
  include(../../cmake/in_tree.cmake)
  return()
endif()

# The tool and the tests link these objects to reach the internals; everyone else links the shared library.
add_library(ocl4dnn_ext_objects OBJECT ${sources})
target_include_directories(ocl4dnn_ext_objects PUBLIC include src)
target_compile_definitions(ocl4dnn_ext_objects PRIVATE CVAPI_EXPORTS)
target_link_libraries(ocl4dnn_ext_objects PUBLIC opencv_core opencv_imgproc opencv_dnn OpenCL::OpenCL Threads::Threads
  PRIVATE protobuf::libprotobuf)
set_target_properties(ocl4dnn_ext_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(ocl4dnn_ext SHARED $<TARGET_OBJECTS:ocl4dnn_ext_objects>)
add_library(ocl4dnn_ext::ocl4dnn_ext ALIAS ocl4dnn_ext)
target_include_directories(ocl4dnn_ext PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(ocl4dnn_ext PUBLIC opencv_core opencv_dnn
  PRIVATE opencv_imgproc OpenCL::OpenCL Threads::Threads protobuf::libprotobuf)
# As in OpenCV, a minor release may grow the public structs, so each has a library name of its own.
set_target_properties(ocl4dnn_ext PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# OpenCV's layer factory keeps pointers into the library, so it must never be unloaded.
target_link_options(ocl4dnn_ext PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)

get_target_property(dnn_type opencv_dnn TYPE)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND dnn_type STREQUAL "SHARED_LIBRARY")
  add_library(ocl4dnn_net_methods OBJECT ${net_methods})
  target_link_libraries(ocl4dnn_net_methods PRIVATE ocl4dnn_ext_objects PUBLIC ${CMAKE_DL_LIBS})
  set_target_properties(ocl4dnn_net_methods PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(ocl4dnn_ext PRIVATE ocl4dnn_net_methods)
  # That file finds OpenCV's methods by the names of its own, so it must see its own.
  target_link_options(ocl4dnn_ext PRIVATE LINKER:-Bsymbolic-functions)
endif()

# Every kernel family over odd shapes. The kernel tests and `ocl4dnn doctor --full` both run it.
add_library(ocl4dnn_sweep OBJECT EXCLUDE_FROM_ALL ${sweep_sources})
target_link_libraries(ocl4dnn_sweep PUBLIC ocl4dnn_ext_objects)
set_target_properties(ocl4dnn_sweep PROPERTIES POSITION_INDEPENDENT_CODE ON)
# It only lists shapes, which takes longer to optimise than it will ever run.
target_compile_options(ocl4dnn_sweep PRIVATE ${unoptimised})

# Only the tool trains, so the library that programs load has none of this.
add_library(ocl4dnn_training OBJECT EXCLUDE_FROM_ALL ${training_sources})
target_link_libraries(ocl4dnn_training PUBLIC ocl4dnn_ext_objects PRIVATE protobuf::libprotobuf)
set_target_properties(ocl4dnn_training PROPERTIES POSITION_INDEPENDENT_CODE ON)
find_path(LMDB_INCLUDE_DIR lmdb.h)
find_library(LMDB_LIBRARY lmdb)
if(LMDB_INCLUDE_DIR AND LMDB_LIBRARY)
  target_compile_definitions(ocl4dnn_training PRIVATE HAVE_LMDB)
  target_include_directories(ocl4dnn_training SYSTEM PRIVATE "${LMDB_INCLUDE_DIR}")
  target_link_libraries(ocl4dnn_training PUBLIC "${LMDB_LIBRARY}")
endif()

if(OCL4DNN_BUILD_TESTS AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/test/CMakeLists.txt")
  add_subdirectory(test)
endif()
