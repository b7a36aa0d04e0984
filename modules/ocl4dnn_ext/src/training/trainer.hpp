// Trains a network as one of Caffe's solver files says.
#pragma once

#include "training/caffe/examples.hpp"

#include <opencv2/ocl4dnn_ext.hpp>

#include <iosfwd>

namespace cv::ocl4dnn_ext::training {

struct TrainingRun {
    std::string solver;
    std::string weights;  // to start from; may be empty
    std::string snapshot; // to resume from; may be empty
    Options options;
    PictureDecoder decode;
    std::function<bool()> isInterrupted;
};

// Returns false if it was interrupted, once it has written a snapshot. Throws a cv::Exception that names the cause.
bool train(const TrainingRun& run, std::ostream& progress);

} // namespace cv::ocl4dnn_ext::training
