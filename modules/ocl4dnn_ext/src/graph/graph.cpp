#include "graph.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

TensorId Graph::addTensor(Shape shape, std::vector<float> constant) {
    tensors.push_back({std::move(shape), std::move(constant)});
    return static_cast<TensorId>(tensors.size()) - 1;
}

Node* Graph::producerOf(TensorId tensor) {
    for (Node& node : nodes)
        if (std::find(node.outputs.begin(), node.outputs.end(), tensor) != node.outputs.end())
            return &node;
    return nullptr;
}

Node* Graph::fusibleProducerOf(TensorId tensor) {
    auto reads = std::count(outputs.begin(), outputs.end(), tensor);
    for (const Node& node : nodes)
        reads += std::count(node.inputs.begin(), node.inputs.end(), tensor);
    Node* producer = reads == 1 ? producerOf(tensor) : nullptr;
    return producer && producer->outputs.size() == 1 ? producer : nullptr;
}

void Graph::absorb(Node& producer, Node& consumer) {
    producer.outputs = consumer.outputs;
    producer.layers.insert(producer.layers.end(), consumer.layers.begin(), consumer.layers.end());
    consumer = Node{Reshape()};
}

bool isDepthwise(const Convolution& convolution, const Shape& input) {
    return convolution.groups > 1 && convolution.groups == input[3] && convolution.groups == convolution.columns();
}

} // namespace cv::ocl4dnn_ext
