#pragma once

#include "detection.hpp"
#include "labels.hpp"
#include "network.hpp"

namespace ssd_detect {

//! A network on an OpenCL device: pictures in, labelled boxes out.
class Detector {
public:
    //! Compiles the network, so that the first frame is as quick as the rest.
    Detector(const Settings& settings, Network network, Labels labels);

    //! The surest come first.
    std::vector<Detection> detect(const cv::Mat& image);

    //! Runs the last picture on OpenCV's CPU target as well, and compares all rows, whatever their scores.
    support::Comparison compareWithCpu();

    //! The device and the precision in use, and how many steps were left to the CPU.
    std::string describeDevice() const;

private:
    void forward(const cv::Mat& image);

    Settings settings_;
    Network network_;
    Labels labels_;
    cv::dnn::Net net_;
    cv::dnn::Net cpuNet_;
    cv::Mat blob_;
    cv::Mat rows_;
};

} // namespace ssd_detect
