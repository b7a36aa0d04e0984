// The layers that differ in training, or that only training has. All others come from the Caffe reader.
#pragma once

#include "parameters.hpp"

namespace cv::ocl4dnn_ext::training {

// The labels that a loss or an accuracy can take.
struct LabelRange {
    std::string layer;
    int classes = 0;
    std::optional<int> ignored;
};

struct TrainingCall : caffe::Call {
    bool isTraining = false;
    Value noiseSeeds;
    std::uint32_t salt = 0;
    std::function<Value(size_t index, const Shape& shape, const Filling& fill)> parameter;
    // For blobs that are not learnt: the layer itself says what they are after this step.
    std::function<Value(size_t index, const Shape& shape)> statistic;
    std::function<void(size_t index, const Value& next)> setStatistic;
    std::function<void(const LabelRange& range)> expectLabels; // in its second bottom
};

using TrainingImport = Values (*)(const TrainingCall&);

// Null for a type that cannot be trained.
TrainingImport trainingImportOf(const std::string& type);

Values importSoftmaxLoss(const TrainingCall& call);
Values importEuclideanLoss(const TrainingCall& call);
Values importCrossEntropyLoss(const TrainingCall& call);
Values importAccuracy(const TrainingCall& call);

// Of all elements, with the shape {1}.
Value totalOf(const Value& value, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext::training
