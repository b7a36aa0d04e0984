#include "embedded.hpp"

// The assembler reads the files, as a megabyte of array literal is slow to compile.
#define EMBED(name, file)                                                                                              \
    asm(".pushsection .rodata\n" #name "Begin: .incbin \"" DIGITS_FOLDER "/" file "\"\n" #name "End: .popsection");    \
    extern "C" const char name##Begin[], name##End[];                                                                  \
    std::string_view name() {                                                                                          \
        return {name##Begin, static_cast<size_t>(name##End - name##Begin)};                                            \
    }

namespace ssd_detect::embedded {

EMBED(digitsProto, "digits.prototxt")
EMBED(digitsModel, "digits.caffemodel")
EMBED(sceneJpeg, "scene.jpg")

} // namespace ssd_detect::embedded
