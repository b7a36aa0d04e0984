#include "separable.hpp"

#include "graph/graph.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

bool canBePrefilter(const Job& job) {
    constexpr int mostTaps = 9;
    const auto* convolution = job.as<Convolution>();
    const Task& task = job.task();
    return convolution && isDepthwise(*convolution, task.inputs[0].shape) && task.outputs.size() == 1 &&
           convolution->window.taps() <= mostTaps && convolution->activation.kind == RECTIFIER &&
           convolution->negativeSlopes.empty() && convolution->residual == Residual::None &&
           task.inputs[0].isHalf == task.outputs[0].isHalf &&
           task.inputs[0].holdsVectors(16 / task.inputs[0].elementBytes());
}

bool isPointwiseOn(const Job& job, const Operand& image) {
    const auto* convolution = job.as<Convolution>();
    const Operand& input = job.task().inputs[0];
    return convolution && job.tasks.size() == 1 && convolution->groups == 1 && convolution->window == Window() &&
           input.storage == image.storage && input.offset == image.offset && input.shape == image.shape &&
           input.strides == image.strides &&
           std::equal(input.shape.begin(), input.shape.end() - 1, job.task().outputs[0].shape.begin());
}

Job fused(const Job& depthwise, Job pointwise) {
    Task& task = pointwise.tasks[0];
    std::get<Convolution>(task.operation).fusedDepthwise = std::make_shared<Convolution>(*depthwise.as<Convolution>());
    task.inputs[0] = depthwise.task().inputs[0];
    pointwise.layers.insert(pointwise.layers.begin(), depthwise.layers.begin(), depthwise.layers.end());
    return pointwise;
}

} // namespace

std::vector<SeparablePair> findSeparablePairs(const Schedule& schedule) {
    const std::vector<Job>& jobs = schedule.jobs;
    std::vector<std::vector<size_t>> users(schedule.storages.size());
    for (size_t job = 0; job < jobs.size(); ++job)
        jobs[job].forEachOperand(
            [&](const Operand& operand, bool /*isOutput*/) { users[operand.storage].push_back(job); });

    std::vector<SeparablePair> pairs;
    for (size_t job = 0; job < jobs.size(); ++job) {
        if (!canBePrefilter(jobs[job]))
            continue;
        const Operand& between = jobs[job].task().outputs[0];
        const std::vector<size_t>& both = users[between.storage];
        if (schedule.storages[between.storage].role == Storage::Role::Intermediate && both.size() == 2 &&
            isPointwiseOn(jobs[both[1]], between))
            pairs.push_back({job, both[1], fused(jobs[job], jobs[both[1]])});
    }
    return pairs;
}

void fuse(Schedule& schedule, const std::vector<SeparablePair>& pairs) {
    std::vector<Job>& jobs = schedule.jobs;
    for (const SeparablePair& pair : pairs) {
        schedule.storages[jobs[pair.depthwise].task().outputs[0].storage].bytes = 0;
        jobs[pair.depthwise].tasks.clear();
        jobs[pair.pointwise] = pair.fused;
    }
    jobs.erase(std::remove_if(jobs.begin(), jobs.end(), [](const Job& job) { return job.tasks.empty(); }), jobs.end());
}

} // namespace cv::ocl4dnn_ext
