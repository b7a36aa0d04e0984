# Two shared releases of protobuf cannot live in one process, so one that lies beside OpenCV comes first.
if(OpenCV_INSTALL_PATH)
  list(PREPEND CMAKE_PREFIX_PATH "${OpenCV_INSTALL_PATH}") # for the packages that protobuf needs
  find_package(Protobuf CONFIG QUIET PATHS "${OpenCV_INSTALL_PATH}" NO_DEFAULT_PATH)
  list(POP_FRONT CMAKE_PREFIX_PATH)
endif()
if(NOT TARGET protobuf::libprotobuf)
  # OpenCV's own copy lacks the header that the module looks for.
  find_path(Protobuf_INCLUDE_DIR google/protobuf/text_format.h)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_program(OCL4DNN_PROTOC protoc HINTS "${OpenCV_INSTALL_PATH}/bin" REQUIRED)
