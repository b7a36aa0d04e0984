// A network's blobs. On the device they lie in one array, the state: those that are learnt, then a copy of those for
// each history that the solver keeps, then the rest. So a step updates them all in one kernel.
#pragma once

#include "files.hpp"

namespace cv::ocl4dnn_ext::training {

using Filling = std::function<Mat(const Shape& shape, RNG& generator)>;

// As one of Caffe's fillers says.
Filling fillingBy(const Message& filler);
Filling fillingWith(float value);

struct Parameter {
    Shape shape;
    Filling fill;
    float rateFactor = 1;
    float decayFactor = 1;
    std::string sharedName;
    int offset = 0;

    bool isLearnt() const { return rateFactor != 0; }
    int count() const { return elementCount(shape); }
    // Filters lie as the kernels read them.
    Shape order() const { return shape.size() == 4 ? channelsLast(4) : identityOrder(shape.size()); }

    // Between Caffe's order and the state's. `part` is where the state or one of its histories starts.
    void store(const Mat& blob, float* part) const;
    Mat load(const float* part) const;
};

class Parameters {
public:
    struct Owner {
        std::string layer;
        std::string type;
        std::vector<size_t> blobs; // places in all()
    };

    // Returns its place in all(). One that is new is added, until arrange() is called.
    size_t find(const caffe::Layer& layer, size_t index, const Parameter& wanted);
    void arrange(int histories);

    const std::vector<Parameter>& all() const { return all_; }
    const std::vector<Owner>& owners() const { return owners_; }
    // Places in all(), by offset.
    const std::vector<size_t>& lying() const { return lying_; }
    int histories() const { return histories_; }
    // With some padding.
    int learntCount() const { return learntCount_; }
    int stateCount() const { return stateCount_; }

    std::vector<float> initialState(std::uint64_t seed) const;

private:
    std::vector<Parameter> all_;
    std::vector<Owner> owners_;
    std::vector<size_t> lying_;
    int histories_ = 0;
    int learntCount_ = 0;
    int stateCount_ = 0;
};

} // namespace cv::ocl4dnn_ext::training
