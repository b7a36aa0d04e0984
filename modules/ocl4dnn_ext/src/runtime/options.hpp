// What the options and the environment together ask for.
#pragma once

#include "compiler/target.hpp"
#include "ops/registration.hpp"

#include <opencv2/ocl4dnn_ext.hpp>

namespace cv::ocl4dnn_ext {

// Both throw a cv::Exception that names what is wrong.
Options validated(Options options);
Target targetFor(const Options& options, Device& device, const FamilyTable& families = allFamilies());

// Empty if there is none.
std::filesystem::path cacheFolderFor(const Options& options);

} // namespace cv::ocl4dnn_ext
