// Where a data layer's examples come from. All functions throw a cv::Exception that names the file.
#pragma once

#include "files.hpp"

namespace cv::ocl4dnn_ext::training {

enum class Colour : std::uint8_t { AsStored, Grey, Bgr };
// Gives an empty Mat for bytes that are no picture.
using PictureDecoder = std::function<Mat(std::string_view bytes, Colour colour)>;

struct Example {
    Mat pixels; // bytes or floats
    int label = 0;
    std::string name; // for messages
};

class Examples {
public:
    virtual ~Examples() = default;
    // Positions go round and round the set, and the next in turn is the quickest. What is returned does the slow part,
    // on any thread.
    virtual std::function<Example()> at(std::uint64_t position) = 0;
};

// Each takes its layer's message.
std::unique_ptr<Examples> openDatabase(const Message& layer, const PictureDecoder& decode);
std::unique_ptr<Examples> openPictureList(const Message& layer, const PictureDecoder& decode, std::uint64_t seed);

// From [channel][y][x].
Mat interleaved(const void* planes, int depth, int channels, Size size);

} // namespace cv::ocl4dnn_ext::training
