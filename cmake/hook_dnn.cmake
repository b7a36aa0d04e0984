# Makes the engine dnn's OpenCL target. dnn gets a copy of its net.cpp, in which each method that the drop-in
# intercepts starts with a call to it. OpenCV's own source stays as it is.
cmake_policy(SET CMP0057 NEW) # IN_LIST
cmake_policy(SET CMP0112 NEW) # the name of a target's file is no dependency on it

function(hook_dnn module drop_in_folder)
  set(original "${OPENCV_MODULE_opencv_dnn_LOCATION}/src/net.cpp")
  set(text "")
  if(EXISTS "${original}")
    file(READ "${original}" text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${original}")
  endif()

  set(taken setPreferableBackend setPreferableTarget setInput forward getPerfProfile)
  foreach(method ${taken} addLayer addLayerToPrev connect registerOutput setInputsNames setParam)
    string(REGEX MATCHALL " Net::${method}\\([^)]*\\)[ \r\n]*{" openings "${text}")
    if(NOT openings)
      message(FATAL_ERROR "ocl4dnn_ext finds no Net::${method} in ${original}. Use OpenCV 4.6 or a later 4.x, or keep "
        "OpenCV's own OpenCL target with -DOCL4DNN_TAKE_OVER=OFF")
    endif()
    foreach(opening IN LISTS openings)
      set(call "dropIn->beforeChange(*this)")
      if(method IN_LIST taken)
        string(REGEX MATCHALL "[A-Za-z_0-9]+[,)]" arguments "${opening}")
        list(JOIN arguments " " arguments)
        set(call "return dropIn->${method}(*this, ${arguments}")
      endif()
      string(REPLACE "${opening}" "${opening} if (auto* dropIn = preload::dropInForDnn()) { ${call}; }" text "${text}")
    endforeach()
  endforeach()

  set(copy "${CMAKE_CURRENT_BINARY_DIR}/hooked_net.cpp")
  set(includes "#include \"precomp.hpp\"\n#include \"${drop_in_folder}/in_tree_hook.hpp\"")
  file(WRITE "${copy}.new" "${includes}\n#line 1 \"${original}\"\n${text}")
  configure_file("${copy}.new" "${copy}" COPYONLY)

  set(hook "${drop_in_folder}/in_tree_hook.cpp")
  set_property(SOURCE "${original}" TARGET_DIRECTORY opencv_dnn PROPERTY HEADER_FILE_ONLY ON)
  set_property(SOURCE "${copy}" TARGET_DIRECTORY opencv_dnn
    PROPERTY INCLUDE_DIRECTORIES "${OPENCV_MODULE_opencv_dnn_LOCATION}/src")
  set_property(SOURCE "${hook}" TARGET_DIRECTORY opencv_dnn
    PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/src")
  set_property(TARGET opencv_dnn APPEND PROPERTY SOURCES "${copy}" "${hook}")
  if(BUILD_SHARED_LIBS)
    set_property(SOURCE "${hook}" TARGET_DIRECTORY opencv_dnn
      PROPERTY COMPILE_DEFINITIONS OCL4DNN_MODULE_FILE="$<TARGET_SONAME_FILE_NAME:${module}>")
    set_property(TARGET opencv_dnn APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
  else()
    set_property(TARGET opencv_dnn APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:${module}>)
  endif()
endfunction()
