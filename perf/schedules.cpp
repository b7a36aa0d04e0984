#include "perf/schedules.hpp"

#include "frontend/import.hpp"
#include "graph/passes.hpp"

namespace perf {

using namespace cv;
using namespace cv::ocl4dnn_ext;

Schedule scheduleOf(const Row& row) {
    dnn::Net net = row.model->freshNet();
    const Mat input = row.model->input(row.size, 1);
    const SizedNetwork sized =
        sizeNetwork(readNetwork(net), {Format{{row.batch, input.size[1], input.size[2], input.size[3]}}}, SIZE_MAX);
    Graph graph = importGraph(sized, net.getUnconnectedOutLayers(), Processor::Device);
    optimize(graph);
    return place(std::move(graph), row.accuracy == support::Accuracy::Fp16);
}

} // namespace perf
