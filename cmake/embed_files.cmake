# embed_files(LIST FUNCTION FILE...) adds a source file to LIST, which defines FUNCTION as embedded_files.hpp does.
function(embed_files list function)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_embedded_files.cmake")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  add_custom_command(OUTPUT "${output}" DEPENDS ${ARGN} "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DPATHS=${ARGN}" "-DFUNCTION=${function}" "-DOUTPUT=${output}" -P "${script}")
  set(${list} ${${list}} "${output}" PARENT_SCOPE)
endfunction()
