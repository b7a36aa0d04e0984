#include "host_arena.hpp"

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

HostArena::HostArena(size_t bytes) : memory_(static_cast<unsigned char*>(std::calloc(bytes, 1))) {
    if (!memory_)
        throw std::bad_alloc();
}

float HostArena::load(const Operand& operand, int offset) const {
    return operand.isHalf ? fromHalf(reinterpret_cast<const std::uint16_t*>(bytes())[offset])
                          : reinterpret_cast<const float*>(bytes())[offset];
}

bool HostArena::store(const Operand& operand, int offset, float value) {
    if (!operand.isHalf) {
        reinterpret_cast<float*>(bytes())[offset] = value;
        return true;
    }
    reinterpret_cast<std::uint16_t*>(bytes())[offset] = toHalf(value);
    return std::abs(value) <= largestHalf || std::isinf(load(operand, offset)) == std::isinf(value);
}

} // namespace cv::ocl4dnn_ext
