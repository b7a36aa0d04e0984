#include "half.hpp"

#include <opencv2/core/cvdef.h>
#include <opencv2/core/version.hpp>

#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 410
using Half = cv::hfloat;
#else
using Half = cv::float16_t;
#endif

} // namespace

std::uint16_t toHalf(float value) {
    const Half half(value);
    std::uint16_t bits = 0;
    std::memcpy(&bits, &half, sizeof bits);
    return bits;
}

float fromHalf(std::uint16_t bits) {
    Half half;
    std::memcpy(static_cast<void*>(&half), &bits, sizeof bits);
    return static_cast<float>(half);
}

} // namespace cv::ocl4dnn_ext
