#pragma once

#include "model_writer.hpp"
#include "support/files.hpp"
#include "support/opencv_version.hpp"
#include "support/reference.hpp"

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>
#include <opencv2/ocl4dnn_ext/detector.hpp>
#include <opencv2/ocl4dnn_ext/private.hpp>

namespace reader_test {

namespace engine = cv::ocl4dnn_ext;
namespace fs = std::filesystem;
using cv::dnn::Net;
using support::randomTensor;
using Blobs = std::vector<cv::Mat>;

engine::Options strictly(engine::Precision precision = engine::PRECISION_FP32);
// In the scratch folder.
std::string saved(const std::string& name, const std::string& contents);
Net netOf(const OnnxGraph& graph, int opset = 17, engine::Precision precision = engine::PRECISION_FP32);
// Feeds the inputs in the model's order, and gives copies of all its outputs.
Blobs outputsOf(Net& net, const Blobs& inputs);
std::vector<float> elementsOf(const cv::Mat& tensor);

// The same elements within the tolerance, whatever their type and shape. NaNs and infinities must be the same.
testing::AssertionResult haveElements(const cv::Mat& actual, const std::vector<float>& expected,
                                      double tolerance = 1e-4);
// `action` throws a cv::Exception of one line that has every phrase.
testing::AssertionResult failsSaying(const std::function<void()>& action, const Names& phrases);
testing::AssertionResult ranOnDevice(const Net& net);
// On the device, against the host's reference of the graph before any pass. Gives the steps' kernels.
Names expectHostsAnswer(const OnnxGraph& graph, const Blobs& inputs, int opset = 17,
                        engine::Precision precision = engine::PRECISION_FP32);
// The words in backticks in the paragraph of docs/models.md that starts so.
Names documentedAfter(const std::string& start);

} // namespace reader_test
