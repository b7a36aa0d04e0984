#pragma once

#include "modules/ocl4dnn_ext/src/common/embedded_files.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

const std::vector<EmbeddedFile>& digitsFiles();

} // namespace cv::ocl4dnn_ext

namespace ssd_detect {

//! One of the files of testdata/digits that are part of the program, so that it finds something with no download.
inline std::string_view embeddedFile(std::string_view name) {
    const auto& files = cv::ocl4dnn_ext::digitsFiles();
    return std::find_if(files.begin(), files.end(), [&](const auto& file) { return file.name == name; })->text;
}

} // namespace ssd_detect
