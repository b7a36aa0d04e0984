#include "perf/schedules.hpp"

#include "api/stub_net.hpp"
#include "ops/optimize.hpp"

namespace perf {

using namespace cv;
using namespace cv::ocl4dnn_ext;

namespace {

Schedule scheduleOf(dnn::Net net, const Shape& input, support::Accuracy accuracy) {
    const std::unique_ptr<Reader> model = modelOf(net);
    Graph graph = model->requestFor({Format{input}}, net.getUnconnectedOutLayers()).makeGraph(Processor::Device);
    optimize(graph, accuracy == support::Accuracy::Fp16 ? ElementType::Float16 : ElementType::Float32);
    return place(std::move(graph));
}

} // namespace

Schedule scheduleOf(const Row& row) {
    const Mat input = row.model->input(row.size, 1);
    return scheduleOf(row.model->freshNet(), {row.batch, input.size[1], input.size[2], input.size[3]}, row.accuracy);
}

Schedule scheduleOf(const RecurrentRow& row, support::Accuracy accuracy) {
    return scheduleOf(row.network().build(), {row.steps, row.batch, row.hidden}, accuracy);
}

} // namespace perf
