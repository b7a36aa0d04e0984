#include "options.hpp"

#include "common/error.hpp"
#include "common/platform.hpp"
#include "common/switches.hpp"
#include "device/abilities.hpp"
#include "store/cache_folder.hpp"

namespace cv::ocl4dnn_ext {
namespace {

std::shared_ptr<const Bundle> bundleFor(const Options& options, const Device& device) {
    const std::filesystem::path file =
        options.bundle.empty() ? pathInEnvironment("OPENCV_OCL4DNN_BUNDLE") : pathOf(options.bundle);
    return file.empty() ? nullptr : std::make_shared<const Bundle>(readBundle(file, device.identity()));
}

} // namespace

Options validated(Options options) {
    if (options.precision != PRECISION_FP32 && options.precision != PRECISION_FP16)
        fail("Options::precision is neither PRECISION_FP32 nor PRECISION_FP16");
    if (!(options.tuningSeconds >= 0))
        fail("Options::tuningSeconds must be zero or more");
    options.subgroups &= !isSwitchedOff("OPENCV_OCL4DNN_SUBGROUPS");
    options.fp16Sampling &= !isSwitchedOff("OPENCV_OCL4DNN_FP16_SAMPLING");
    return options;
}

std::filesystem::path cacheFolderFor(const Options& options) {
    return resolveCacheFolder(options.cacheDirectory);
}

Target targetFor(const Options& options, Device& device, const FamilyTable& families) {
    const std::vector<EmbeddedFile> none;
    const std::filesystem::path cacheFolder = cacheFolderFor(options);
    Target target(device, families, cacheFolder, options.subgroups, bundleFor(options, device),
                  isSwitchedOff("OPENCV_OCL4DNN_SHIPPED_TUNING") ? none : shippedTuningFiles());
    if (!isSwitchedOff("OPENCV_OCL4DNN_CALIBRATION"))
        target.calibrate(cacheFolder);
    if (!target.bundle && !isSwitchedOff("OPENCV_OCL4DNN_CHAINS"))
        target.traits.fence = deviceFenceOf(device, target.traits);
    return target;
}

} // namespace cv::ocl4dnn_ext
