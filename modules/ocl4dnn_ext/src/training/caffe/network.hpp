#pragma once

#include "data_layer.hpp"

namespace cv::ocl4dnn_ext::training {

// The layers of a .prototxt that one phase has.
class Network {
public:
    // `state` is the solver's train_state or test_state, if it has one.
    Network(const std::string& file, bool isTraining, const std::optional<Message>& state, const PictureDecoder& decode,
            std::uint64_t seed);

    // A batch is one array, so that it takes one upload. It begins with these, and the data layers' parts follow.
    enum HeaderPlace : std::uint8_t { IterationLow, IterationHigh, Stride, HeaderCount = 16 };
    int batchCount() const;
    // What is returned writes those parts, on any thread.
    std::function<void(float*)> batchAt(std::uint64_t number);

    struct Forward {
        Value loss;
        std::vector<std::pair<std::string, Value>> figures; // the tops of one number that no layer reads
        std::map<size_t, Value> parameters;                 // by their places; each as it lies in the state
        std::map<size_t, Value> nextStatistics;
    };
    // Without a state, this only serves to tell `parameters` what there is.
    Forward import(const Value& batch, const std::optional<Value>& state, Parameters& parameters,
                   GraphBuilder& builder);

private:
    class Import;

    std::string name_;
    bool isTraining_;
    std::uint64_t seed_;
    std::vector<caffe::Layer> layers_;
    std::vector<std::unique_ptr<DataLayer>> data_;
};

// Some elements of a value with one axis.
Value partOf(const Value& array, int first, int count, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext::training
