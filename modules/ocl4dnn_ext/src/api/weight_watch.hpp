// A program may edit a blob through a Mat of its own, and never call the Net. No frame can afford to read all the
// weights, but a few of each blob's show an edit of the whole.
#pragma once

#include "readers/reader.hpp"

namespace cv::ocl4dnn_ext {

class WeightWatch {
public:
    // The model must keep these blobs for as long as this is asked.
    explicit WeightWatch(const Reader& model);

    bool seesAnEdit() const;
    // In a recurrent layer's initial state. That reads every word, which for a large batch takes as long as a frame.
    bool seesNewState() const;

private:
    struct Sample {
        const unsigned char* place;
        std::uint32_t word;
    };
    // In one array, so that their cache misses overlap.
    std::vector<Sample> samples_;
    // Each with a copy.
    std::vector<std::pair<Mat, Mat>> states_;
    std::vector<std::pair<Mat, Mat>> otherTypes_; // blobs that are not FP32
};

} // namespace cv::ocl4dnn_ext
