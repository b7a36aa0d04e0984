#include "options.hpp"

#include "common/error.hpp"
#include "ops/registration.hpp"
#include "store/cache_folder.hpp"

#include <cstdlib>

namespace cv::ocl4dnn_ext {
namespace {

bool usesSubgroups(const Options& options) {
    const char* variable = std::getenv("OPENCV_OCL4DNN_SUBGROUPS");
    const std::string value = variable ? toLowerCase(variable) : "";
    if (value == "0" || value == "false" || value == "off")
        return false;
    if (!value.empty() && value != "1" && value != "true" && value != "on")
        fail("OPENCV_OCL4DNN_SUBGROUPS is '" + std::string(variable) + "'. Set it to 0 or 1");
    return options.subgroups;
}

std::shared_ptr<const Bundle> bundleFor(const Options& options, const Device& device) {
    const char* variable = std::getenv("OPENCV_OCL4DNN_BUNDLE");
    const std::string file = options.bundle.empty() && variable ? variable : options.bundle;
    return file.empty() ? nullptr : std::make_shared<const Bundle>(readBundle(file, device.identity().name));
}

} // namespace

Options validated(Options options) {
    if (options.precision != PRECISION_FP32 && options.precision != PRECISION_FP16)
        fail("Options::precision is neither PRECISION_FP32 nor PRECISION_FP16");
    if (!(options.tuningSeconds >= 0))
        fail("Options::tuningSeconds must be zero or more");
    return options;
}

Target targetFor(const Options& options, Device& device) {
    return {device, allFamilies(), resolveCacheFolder(options.cacheDirectory), usesSubgroups(options),
            bundleFor(options, device)};
}

} // namespace cv::ocl4dnn_ext
