#pragma once

#include "compiler/family.hpp"

namespace cv::ocl4dnn_ext {

// An operation and its kernels. Of two configurations with one estimate, the earlier family's comes first.
struct Registration {
    const Definition* definition;
    std::vector<Family> families;
};

#define OPERATION(name) Registration name##Registration();
#include "operations.def"
#undef OPERATION

const FamilyTable& allFamilies();

} // namespace cv::ocl4dnn_ext
