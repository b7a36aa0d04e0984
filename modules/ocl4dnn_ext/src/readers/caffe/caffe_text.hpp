// Caffe's text files. Each function throws a cv::Exception that names the file and the line.
#pragma once

#include "readers/file_reader.hpp"
#include "readers/protobuf/message.hpp"

namespace cv::ocl4dnn_ext::caffe {

// Leaves unknown settings to requireKnownSettings(), since an unknown type of layer explains them better.
Message parsedPrototxt(const ModelFile& file, Message::TextRemarks& remarks);
Message parsedSolver(const ModelFile& file);
void requireKnownSettings(const std::string& file, const Message::TextRemarks& remarks);

} // namespace cv::ocl4dnn_ext::caffe
