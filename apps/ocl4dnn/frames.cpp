#include "frames.hpp"

#include "model.hpp"

#ifdef OCL4DNN_READS_IMAGES
#include <opencv2/imgcodecs.hpp>
#endif

namespace tool {
namespace {

cv::Mat readImage(const std::string& file, [[maybe_unused]] bool grey) {
    requireFile(file);
#ifdef OCL4DNN_READS_IMAGES
    cv::Mat image = cv::imread(file, grey ? cv::IMREAD_GRAYSCALE : cv::IMREAD_COLOR);
    if (image.empty())
        throw std::runtime_error("cannot decode " + file + " as an image");
    return image;
#else
    throw std::runtime_error("--frames needs a build with OpenCV's imgcodecs and OCL4DNN_WITH_IMGCODECS=ON");
#endif
}

} // namespace

cv::Mat readFrame(const std::string& file, const support::Shape& shape, const FrameArguments& arguments) {
    if (shape.size() != 4 || (shape[1] != 1 && shape[1] != 3))
        throw std::runtime_error("--frames needs an input with 1 or 3 channels, such as --shape 1x3x300x300");
    const std::vector<double>& mean = arguments.mean;
    if (mean.size() > 1 && mean.size() != static_cast<size_t>(shape[1]))
        throw std::runtime_error("--mean takes one value, or one for each channel");
    cv::Scalar means;
    for (int channel = 0; channel < shape[1] && !mean.empty(); ++channel)
        means[channel] = mean[channel % mean.size()];

    const bool grey = shape[1] == 1;
    const std::vector<cv::Mat> batch(shape[0], readImage(file, grey));
    return cv::dnn::blobFromImages(batch, arguments.scale, {shape[3], shape[2]}, means, arguments.rgb && !grey);
}

} // namespace tool
