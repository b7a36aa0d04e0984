# Writes OUTPUT, a C++ file whose FUNCTION lists each of the PATHS by its file name, with its text.
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS PATHS)
  get_filename_component(name "${path}" NAME)
  if(DEFINED seen_${name})
    message(FATAL_ERROR "Two embedded files are named ${name}")
  endif()
  set(seen_${name} TRUE)
  # Character lists rather than string literals, whose length some compilers limit.
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
  string(APPEND arrays "static const char file${index}[] = {${characters} 0};\n")
  string(APPEND entries "{\"${name}\", {file${index}, sizeof(file${index}) - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"${CMAKE_CURRENT_LIST_DIR}/../modules/ocl4dnn_ext/src/common/embedded_files.hpp\"
namespace cv::ocl4dnn_ext {
${arrays}
const std::vector<EmbeddedFile>& ${FUNCTION}() {
// Never destroyed, since a program may use a Net while it exits.
static const auto& files = *new std::vector<EmbeddedFile>{${entries}};
return files;
}
}
")
