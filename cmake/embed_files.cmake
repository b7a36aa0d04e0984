# Writes OUTPUT, a C++ file whose FUNCTION lists every file in FOLDER with its text.
file(GLOB paths "${FOLDER}/*")
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS paths)
  get_filename_component(name "${path}" NAME)
  # Character lists rather than string literals, whose length some compilers limit.
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
  string(APPEND arrays "static const char file${index}[] = {${characters} 0};\n")
  string(APPEND entries "{\"${name}\", {file${index}, sizeof(file${index}) - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"embedded_files.hpp\"
namespace cv::ocl4dnn_ext {
${arrays}
const std::vector<EmbeddedFile>& ${FUNCTION}() {
// Never destroyed, since a program may use a Net while it exits.
static const auto& files = *new std::vector<EmbeddedFile>{${entries}};
return files;
}
}
")
