// The start of a Net's private state, which no getter shows in full. All that we assume about it is here.
#pragma once

#include "readers/reader.hpp"

#include <opencv2/dnn.hpp>

#include <map>
#include <set>

namespace cv::ocl4dnn_ext {

// OpenCV's has more members, so none may be made, copied or destroyed.
struct LayerState {
    int id;
    String name;
    String type;
    int depth;
    dnn::LayerParams parameters;
    std::vector<Pin> inputs;
    std::set<int> inputLayers; // empty until the Net is first set up for a forward
    std::set<int> connectedOutputs;
};

class NetState {
public:
    // Throws a cv::Exception if this OpenCV lays the state out differently. Valid while the Net lives.
    explicit NetState(const dnn::Net& net);

    // With layer 0.
    int layerCount() const;
    LayerState& layer(int id) const;
    // Those that the last forward() asked for.
    const std::vector<Pin>& wanted() const;

private:
    struct Members;
    static Members* find(const dnn::Net& net);
    static bool hasExpectedLayout();

    Members* members_;
};

// Both are null if this OpenCV keeps them in an unknown place. Unlike Net::getLayer(), the first creates no instance.
dnn::Layer* instanceOf(const dnn::Net& net, int layer);
std::vector<Mat>* outputBlobsOf(const dnn::Net& net, int layer);

} // namespace cv::ocl4dnn_ext
