#include "bound_graph.hpp"

#include "common/error.hpp"
#include "device/device_choice.hpp"
#include "runtime/options.hpp"
#include "training/kernels/operations.hpp"

namespace cv::ocl4dnn_ext::training {

Target trainingTarget(const Options& options) {
    return targetFor(validated(options), chooseDevice(options.device), trainingFamilies());
}

BoundGraph::BoundGraph(const Graph& graph, const Options& options, Target& target) : plans_(target) {
    Binder(options, target)
        .bindInto(
            plans_, "", [&] { return graph; }, {}, true);
}

void BoundGraph::finish() {
    if (plan().finish() != STATUS_DONE)
        fail("a kernel wrote outside its outputs. Run `ocl4dnn doctor --full`");
}

Feed feedFrom(const Buffer& buffer) {
    return {nullptr, 0, [buffer](Queue& queue, const Buffer& arena, size_t offset) {
                queue.copy({buffer, 0, buffer.bytes}, arena, offset);
            }};
}

} // namespace cv::ocl4dnn_ext::training
