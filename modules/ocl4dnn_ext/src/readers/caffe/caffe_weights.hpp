#pragma once

#include "readers/file_reader.hpp"
#include "readers/protobuf/message.hpp"

#include <deque>
#include <map>

namespace cv::ocl4dnn_ext::caffe {

// The blobs of each layer that has any, by its name. Several layers may share a name.
using StoredWeights = std::map<std::string, std::deque<std::vector<Mat>>>;

StoredWeights readWeights(const ModelFile& file);
// `owner` begins the sentence that says if it is damaged.
Mat matOf(const Message& blob, const std::string& owner);
// `source` names the file.
std::vector<Mat> blobsOf(const Message& layer, const std::string& source);

} // namespace cv::ocl4dnn_ext::caffe
