#include "interrupt.hpp"
#include "model.hpp"

#include "common/error.hpp"
#include "training/trainer.hpp"

#ifdef OCL4DNN_READS_IMAGES
#include <opencv2/imgcodecs.hpp>
#endif

#include <iostream>
#include <mutex>

namespace tool {
namespace {

using cv::ocl4dnn_ext::training::Colour;

cv::Mat decodePicture([[maybe_unused]] std::string_view bytes, [[maybe_unused]] Colour colour) {
#ifdef OCL4DNN_READS_IMAGES
    const int mode = colour == Colour::Grey  ? cv::IMREAD_GRAYSCALE
                     : colour == Colour::Bgr ? cv::IMREAD_COLOR
                                             : cv::IMREAD_ANYCOLOR;
    return bytes.empty()
               ? cv::Mat()
               : cv::imdecode({reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())}, mode);
#else
    cv::ocl4dnn_ext::fail("reading pictures needs a build with OpenCV's imgcodecs and OCL4DNN_WITH_IMGCODECS=ON");
#endif
}

} // namespace

int train(const DeviceArguments& device, const TrainingArguments& arguments) {
    cv::ocl4dnn_ext::Options options = optionsFor(device);
    options.tuningSeconds = arguments.tuningSeconds;
    // Until the first step there is nothing to lose, and the driver's compiler may set a handler of its own.
    std::once_flag stepping;
    const auto shouldStop = [&] {
        std::call_once(stepping, catchInterrupt);
        return isInterrupted();
    };
    const bool isComplete = cv::ocl4dnn_ext::training::train(
        {arguments.solver, arguments.weights, arguments.snapshot, options, decodePicture, shouldStop}, std::cout);
    return isComplete ? 0 : interruptedStatus;
}

} // namespace tool
