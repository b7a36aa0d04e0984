# Installs the library with its CMake and pkg-config descriptions, and sets up the Debian package, or
# the zip on Windows. Every installed path is relative, so a prefix can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS ocl4dnn_ext EXPORT ocl4dnn_extTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY modules/ocl4dnn_ext/include/ TYPE INCLUDE PATTERN private.hpp EXCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/ocl4dnn_ext")
configure_file(cmake/ocl4dnn_extConfig.cmake.in package/ocl4dnn_extConfig.cmake @ONLY)
write_basic_package_version_file(package/ocl4dnn_extConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT ocl4dnn_extTargets NAMESPACE ocl4dnn_ext:: DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/package/ocl4dnn_extConfig.cmake"
              "${PROJECT_BINARY_DIR}/package/ocl4dnn_extConfigVersion.cmake" DESTINATION "${package_folder}")

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
           OUTPUT_VARIABLE prefix_from_pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}"
           OUTPUT_VARIABLE includedir_from_prefix)
configure_file(cmake/ocl4dnn_ext.pc.in package/ocl4dnn_ext.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/ocl4dnn_ext.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(WIN32)
  set(OCL4DNN_DLL_FOLDERS "" CACHE STRING "Where the libraries lie that are installed beside the programs")
  set(OCL4DNN_LICENCES "" CACHE PATH "A folder with their licences")
  install(CODE "set(folders [[${OCL4DNN_DLL_FOLDERS}]])\nset(bin [[${CMAKE_INSTALL_BINDIR}]])")
  if(MINGW)
    install(CODE "set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])\nset(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
                  set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)")
  endif()
  # The system's libraries stay out, and so does the OpenCL loader, which comes with a driver.
  install(CODE [[
    file(GLOB programs "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${bin}/*.exe")
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} DIRECTORIES ${folders} RESOLVED_DEPENDENCIES_VAR libraries
      UNRESOLVED_DEPENDENCIES_VAR others PRE_EXCLUDE_REGEXES "^opencl" POST_EXCLUDE_REGEXES "[Ss]ystem32")
    file(INSTALL ${libraries} DESTINATION "${CMAKE_INSTALL_PREFIX}/${bin}" FOLLOW_SYMLINK_CHAIN)]])
  if(OCL4DNN_LICENCES)
    install(DIRECTORY "${OCL4DNN_LICENCES}/" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences")
  endif()
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CPACK_GENERATOR DEB)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_PACKAGE_CONTACT "ocl4dnn_ext contributors")
  set(CPACK_PACKAGE_DESCRIPTION "The library, its header, and its command-line programs.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_PACKAGE_NAME ocl4dnn-ext) # Debian allows no underscore.
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopencv-dev)
  include(CPack)
endif()
