#include "caffe_layers.hpp"

namespace cv::ocl4dnn_ext::caffe {

const Value& Call::input() const {
    require(inputs.size() == 1, "it takes one bottom");
    return inputs[0];
}

int Call::axis(double number) const {
    const int rank = inputs[0].rank();
    require(number >= -rank && number < rank, format("they have no axis %.0f", number));
    return static_cast<int>(number < 0 ? number + rank : number);
}

Shape Call::sized(const std::vector<double>& sizes) const {
    require(!sizes.empty() && sizes.size() <= mostTensorAxes, "its output would have no axes, or more than 8");
    require(*std::min_element(sizes.begin(), sizes.end()) >= 1, "its output would be empty. Use a larger input");
    requireRoom(sizes, layer.name, largestBytes);
    return {sizes.begin(), sizes.end()};
}

Value Call::blob(size_t index, const Shape& shape) const {
    if (learntBlob)
        return learntBlob(index, shape);
    require(index < layer.weights.size(), "it has too few blobs of weights");
    const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
    require(static_cast<double>(layer.weights[index].size()) == count,
            format("it needs %s weights, but has %zu. Check the input's shape, and that the two files belong together",
                   toText(shape).c_str(), layer.weights[index].size()));
    return builder.constant(shape, layer.weights[index]);
}

Value Call::blobAlong(size_t index, int first) const {
    const size_t count = index < layer.weights.size() ? layer.weights[index].size() : 1;
    Shape shape(inputs[0].rank(), 1);
    for (int next = first; next < inputs[0].rank() && static_cast<size_t>(elementCount(shape)) < count; ++next)
        shape[next] = inputs[0].shape[next];
    return blob(index, shape);
}

const LayerKinds& layerKinds() {
    static const LayerKinds& all = *[] {
        auto* joined = new LayerKinds;
        for (const auto group : {arithmeticLayers, detectionLayers, layoutLayers, windowLayers})
            joined->merge(group());
        return joined;
    }();
    return all;
}

} // namespace cv::ocl4dnn_ext::caffe
