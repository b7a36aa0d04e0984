// Copies of the smallest weights of a plan's chains, in one buffer. NVIDIA's driver takes almost a microsecond over
// each buffer of a launch, and a chain may have dozens.
#pragma once

#include "device/device.hpp"

#include <map>

namespace cv::ocl4dnn_ext {

struct StageBuffer {
    Buffer buffer;
    std::string key; // as its DeviceData's. Empty for one that is written to, which no pool takes
};

class WeightPool {
public:
    WeightPool() = default;
    explicit WeightPool(std::vector<StageBuffer> candidates);

    // In floats. Negative if the pool does not hold it.
    int offsetOf(const StageBuffer& wanted) const;
    size_t bytes() const { return bytes_; }
    // Plans that pool the same weights share the buffer. Null for an empty pool.
    Buffer upload(Device& device) const;

private:
    struct Member {
        Buffer buffer;
        size_t start = 0; // in bytes
    };

    std::map<std::string, Member> members_; // by key
    size_t bytes_ = 0;
};

} // namespace cv::ocl4dnn_ext
