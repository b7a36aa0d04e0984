#pragma once

#include "examples.hpp"
#include "layers.hpp"

namespace cv::ocl4dnn_ext::training {

// A Data or ImageData layer. A batch depends on its number and the seed alone.
class DataLayer {
public:
    DataLayer(const Message& layer, bool isTraining, const PictureDecoder& decode, std::uint64_t seed);

    // As Caffe names the axes.
    const Shape& shape() const { return shape_; }
    // Of a batch: its pixels with the channels last, then its labels, and some padding.
    int floatCount() const { return divideRoundingUp<int>(elementCount(shape_) + shape_[0], 16) * 16; }
    void expectLabels(const LabelRange& range) { ranges_.push_back(range); }

    // What is returned writes the batch, on any thread.
    std::function<void(float*)> batchAt(std::uint64_t number);

private:
    void readMean(int channels);
    void requireLabel(const Example& example) const;
    void transform(const Example& example, std::uint64_t position, float* destination) const;

    Message transform_;
    bool isTraining_;
    std::uint64_t seed_;
    std::unique_ptr<Examples> examples_;
    int crop_;
    bool mirrors_;
    float scale_;
    Shape shape_;
    Mat mean_; // as large as an example if it comes from a file, and else as a crop
    bool hasMeanFile_;
    std::vector<LabelRange> ranges_;
};

} // namespace cv::ocl4dnn_ext::training
