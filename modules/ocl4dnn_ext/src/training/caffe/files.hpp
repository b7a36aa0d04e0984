#pragma once

#include "common/platform.hpp"
#include "readers/caffe/caffe_layers.hpp"

#include <random>

namespace cv::ocl4dnn_ext::training {

using caffe::flagIn;
using caffe::floatIn;
using caffe::integerIn;

// The whole of a file. Throws a cv::Exception that names it.
class LoadedFile {
public:
    explicit LoadedFile(std::string_view name) : name_(name), path_(pathOf(name_)) {
        const std::uintmax_t size = sizeOfFile(path_);
        require(size <= largestModelFile, "'" + name_ + "' is larger than 2 GiB");
        bytes_ = readFilePart(path_, 0, size);
    }

    ModelFile view() const { return {"'" + name_ + "'", bytes_, path_}; }

private:
    std::string name_;
    std::filesystem::path path_;
    std::string bytes_;
};

// Each use of chance has a generator of its own, so a resumed run need not know what was drawn before.
enum class Draw : std::uint8_t { Weights, Order, Crop, Dropout };

inline RNG generatorFor(std::uint64_t seed, Draw use, std::uint64_t number) {
    std::seed_seq mixer{seed, seed >> 32, static_cast<std::uint64_t>(use), number, number >> 32};
    std::uint32_t words[2];
    mixer.generate(words, words + 2);
    return {std::uint64_t{words[0]} << 32 | words[1]};
}

} // namespace cv::ocl4dnn_ext::training
