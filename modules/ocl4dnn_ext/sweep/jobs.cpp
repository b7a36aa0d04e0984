#include "jobs.hpp"

#include <algorithm>
#include <random>

namespace cv::ocl4dnn_ext::test {
namespace {

std::vector<float> seeded(size_t count, float limit) {
    std::mt19937 random(count);
    std::uniform_real_distribution<float> uniform(-limit, limit);
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return uniform(random); });
    return values;
}

Shape slidOver(const Shape& input, const Window& window, int channels) {
    const auto size = [](int length, const WindowAxis& axis) {
        return (length + 2 * axis.padding - axis.dilation * (axis.size - 1) - 1) / axis.stride + 1;
    };
    return {input[0], size(input[1], window.y), size(input[2], window.x), channels};
}

Job single(Operation operation, const Shape& input, const Shape& output) {
    return {{{std::move(operation), {denseOperand(input, 0)}, {denseOperand(output, 1)}}}};
}

Job withTwoInputs(Operation operation, const Shape& first, const Shape& second, const Shape& output) {
    return {{{std::move(operation), {denseOperand(first, 0), denseOperand(second, 2)}, {denseOperand(output, 1)}}}};
}

} // namespace

Window square(int size, int stride, int padding, int dilation) {
    return {{size, stride, dilation, padding}, {size, stride, dilation, padding}};
}

Job convolution(const Shape& input, int columns, const Window& window, int groups) {
    const int depth = input[3] / groups * window.taps();
    const Weights weights(seeded(static_cast<size_t>(columns) * depth, 2 / std::sqrt(static_cast<float>(depth))));
    return single(Convolution{window, groups, weights, seeded(columns, 0.5F), {}, {RECTIFIER, 0.5F}}, input,
                  slidOver(input, window, columns));
}

Job depthwise(const Shape& input, const Window& window) {
    return convolution(input, input[3], window, input[3]);
}

Job separable(const Shape& input, const Window& window, int columns) {
    const Job first = depthwise(input, window);
    Job job = convolution(first.task().outputs[0].shape, columns);
    std::get<Convolution>(job.tasks[0].operation).fusedDepthwise =
        std::make_shared<Convolution>(*first.as<Convolution>());
    job.tasks[0].inputs[0] = first.task().inputs[0];
    return job;
}

Job pooling(Pooling::Kind kind, const Shape& input, const Window& window, bool countsPadding) {
    return single(Pooling{kind, window, countsPadding, window.y.padding, window.x.padding}, input,
                  slidOver(input, window, input[3]));
}

Job detection(int images, int priors, int classes, const std::function<void(DetectionOutput&)>& change) {
    DetectionOutput output{images, priors, classes, 0, std::min(priors, 100), 60, 0.3F, 0.45F};
    if (change)
        change(output);
    Job job = single(output, {images, priors * 4 * (output.sharesBoxes ? 1 : classes)},
                     {1, 1, images * output.rowsPerImage, 7});
    job.tasks[0].inputs.push_back(denseOperand({images, priors * classes}, 2));
    job.tasks[0].inputs.push_back(denseOperand({1, output.usesVariances ? 2 : 1, priors * 4}, 3));
    return job;
}

Job product(int rows, int depth, int columns) {
    return withTwoInputs(MatrixProduct(), {2, 1, rows, depth}, {1, 3, depth, columns}, {2, 3, rows, columns});
}

Job unpooling() {
    return withTwoInputs(Unpool{square(3, 2, 1), 7}, {2, 3, 4, 3}, {2, 3, 4, 3}, {2, 5, 7, 3});
}

Job region(Region::Kind kind) {
    return jobOf(Region{kind, {0.1F, 0.2F, 0.4F, 0.3F}, 1.1F, 0.5F, 0.2F}, {2, 3, 4, 2, 8});
}

Job recurrence(CellKind cell, const Shape& output, const std::function<void(Recurrence&)>& change) {
    Recurrence operation{cell};
    const int columns = output[2] * output[3] * operation.gates();
    const Job product = convolution({1, 1, 1, output[3]}, columns);
    operation.weights = product.as<Convolution>()->weights;
    operation.gateConstants = cell == PLAIN_CELL ? std::vector<float>(columns) : product.as<Convolution>()->bias;
    if (change)
        change(operation);
    Task task{operation,
              {denseOperand({output[0], output[1], output[2], output[3], operation.gates()}, 0)},
              {denseOperand(output, 1)}};
    for (int storage = 2; storage < (cell == LSTM_CELL ? 4 : 3); ++storage)
        task.inputs.push_back(denseOperand({output[2], output[1], output[3]}, storage));
    return {{task}};
}

Job withCells(Job job) {
    job.tasks[0].outputs.push_back(denseOperand(job.task().outputs[0].shape, 4));
    return job;
}

Job jobOf(Operation operation, const Shape& shape) {
    return single(std::move(operation), shape, shape);
}

Job inHalves(Job job) {
    for (Task& task : job.tasks)
        for (std::vector<Operand>* operands : {&task.inputs, &task.outputs})
            for (Operand& operand : *operands)
                operand.isHalf = true;
    return job;
}

std::vector<Job> inHalves(std::vector<Job> jobs) {
    for (Job& job : jobs)
        job = inHalves(job);
    return jobs;
}

Job together(const std::vector<Job>& jobs) {
    Job joined;
    for (const Job& job : jobs) {
        Task& task = joined.tasks.emplace_back(job.task());
        for (std::vector<Operand>* operands : {&task.inputs, &task.outputs})
            for (Operand& operand : *operands)
                operand.storage += 4 * static_cast<int>(joined.tasks.size());
    }
    return joined;
}

Job withResidual(Job job, Residual residual) {
    Task& task = job.tasks[0];
    std::get<Convolution>(task.operation).residual = residual;
    task.inputs.push_back(denseOperand(task.outputs[0].shape, 2));
    return job;
}

Job withSlopes(Job job) {
    auto& operation = std::get<Convolution>(job.tasks[0].operation);
    operation.negativeSlopes = seeded(operation.bias.size(), 2);
    return job;
}

Job withTwoOutputs(Job job, int columns) {
    Shape first = job.task().outputs[0].shape;
    Shape second = first;
    first[3] = columns;
    second[3] -= columns;
    job.tasks[0].outputs = {denseOperand(first, 1), denseOperand(second, 2)};
    return job;
}

Job amidChannels(Job job, int before, int after) {
    Operand& output = job.tasks[0].outputs[0];
    Shape whole = output.shape;
    whole.back() += before + after;
    output.strides = denseStrides(whole);
    output.offset = before;
    return job;
}

Job withPlanarInput(Job job) {
    Operand& input = job.tasks[0].inputs[0];
    input.strides = permuted(denseStrides(permuted(input.shape, {0, 3, 1, 2})), {0, 2, 3, 1});
    return job;
}

} // namespace cv::ocl4dnn_ext::test
