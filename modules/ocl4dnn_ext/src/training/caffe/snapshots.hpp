// Caffe's .caffemodel and .solverstate files. All functions throw a cv::Exception that names the file.
#pragma once

#include "parameters.hpp"

namespace cv::ocl4dnn_ext::training {

struct Snapshot {
    int iteration = 0;
    std::vector<float> state;
};

// Takes the weights of the layers that the file names. Returns those that it lacks.
std::vector<std::string> loadWeights(const std::string& file, const Parameters& parameters, std::vector<float>& state);
// The weights are in the .caffemodel beside it.
Snapshot readSnapshot(const std::string& file, const Parameters& parameters);

// Writes STEM.caffemodel and then STEM.solverstate, each whole or not at all.
void writeSnapshot(const std::string& stem, const Snapshot& snapshot, int rateSteps, const Parameters& parameters);
// Throws now what that would throw hours later.
void requireWritable(const std::string& stem);

} // namespace cv::ocl4dnn_ext::training
