#include "perf/recurrent_gradients.hpp"

#include "ops/convolution/convolution.hpp"
#include "ops/recurrence/recurrence.hpp"
#include "perf/timing.hpp"
#include "training/gradients/gradients.hpp"

#include <iostream>

namespace perf {
namespace {

using namespace cv::ocl4dnn_ext;
using training::BoundGraph;

enum Reach : std::uint8_t { Forward, ToInputs, ToWeights };

std::vector<float> noise(size_t count, double limit, cv::RNG& generator) {
    std::vector<float> values(count);
    generator.fill(values, cv::RNG::UNIFORM, -limit, limit);
    return values;
}

Recurrence cellOf(const RecurrentRow& row) {
    return {row.type == "lstm" ? LSTM_CELL : PLAIN_CELL};
}

// Inputs: the sequences, and the gradient of the hidden states. Outputs: the hidden states, or else the gradients to
// the sequences, to both matrices and to the biases, as far as it reaches.
Graph graphOf(const RecurrentRow& row, const std::array<Weights, 2>& weights, Reach reach) {
    Recurrence cell = cellOf(row);
    const std::vector<float> biases(static_cast<size_t>(row.hidden) * cell.gates());
    cell.weights = weights[1];
    cell.gateConstants = biases;
    const Shape states{row.steps, row.batch, 1, row.hidden};
    GraphBuilder builder;
    const Value sequences = builder.input({row.steps * row.batch, row.hidden});
    const Value projected =
        timesWeights(sequences, 1, weights[0], biases, {row.steps, row.batch, 1, row.hidden, cell.gates()}, builder);
    const auto isProduct = [](const Node& node) { return node.as<Convolution>() != nullptr; };
    const TensorId product = std::find_if(builder.nodes().begin(), builder.nodes().end(), isProduct)->outputs[0];
    const Shape state{1, row.batch, row.hidden};
    std::vector<Value> inputs{projected, builder.constant(state, std::vector<float>(elementCount(state)))};
    inputs.resize(cell.cell == LSTM_CELL ? 3 : 2, inputs[1]);
    const Value hidden = builder.addPlain(cell, inputs, {states})[0];
    if (reach == Forward)
        return builder.finish({hidden});

    training::Gradients gradients(builder, {sequences.tensor}, {product, hidden.tensor});
    gradients.add(hidden.tensor, builder.input(states));
    gradients.propagate();
    if (reach == ToInputs)
        return builder.finish({gradients.of(sequences.tensor)});
    return builder.finish({gradients.of(sequences.tensor), gradients.ofWeights(product),
                           gradients.ofWeights(hidden.tensor),
                           training::summedOver(gradients.of(product), {0, 1, 2}, builder)});
}

double dot(const float* first, const float* second, size_t count) {
    return std::inner_product(first, first + count, second, 0.0, std::plus<>(), std::multiplies<double>());
}

void runOn(BoundGraph& graph, const std::vector<std::vector<float>>& inputs) {
    std::vector<Feed> feeds;
    feeds.reserve(inputs.size());
    for (const std::vector<float>& input : inputs)
        feeds.push_back({input.data(), input.size()});
    graph.plan().start(feeds, {});
    graph.finish();
}

// The loss is the sum of the hidden states times their gradient. Along the computed gradient it must rise at the rate
// of that gradient's length. And scaling the sequences is the same as scaling the matrix that takes them.
void requireRight(BoundGraph& forward, BoundGraph& backward, const std::vector<std::vector<float>>& inputs,
                  const Weights& inputWeights) {
    constexpr double stride = 0.02;
    const size_t count = inputs[0].size();
    runOn(backward, inputs);
    const std::shared_ptr<float> toInputs = backward.plan().output(0);
    const auto lossAfter = [&](double step) {
        std::vector<float> moved = inputs[0];
        for (size_t index = 0; index < count; ++index)
            moved[index] += static_cast<float>(step * toInputs.get()[index]);
        runOn(forward, {moved});
        return dot(forward.plan().output(0).get(), inputs[1].data(), count);
    };
    const double squares = dot(toInputs.get(), toInputs.get(), count);
    const double slope = (lossAfter(stride) - lossAfter(-stride)) / (2 * stride);
    const double byInputs = dot(toInputs.get(), inputs[0].data(), count);
    const double byWeights = dot(backward.plan().output(1).get(), inputWeights.values().data(), inputWeights.size());
    if (!(std::abs(slope / squares - 1) < 1e-3 && std::abs(byInputs - byWeights) < 1e-3 * std::sqrt(squares)))
        throw std::runtime_error(cv::format("its gradients are wrong: %g against %g, and %g against %g", slope, squares,
                                            byInputs, byWeights));
}

double microsecondsOf(BoundGraph& graph, const std::vector<Feed>& feeds) {
    const auto step = [&] {
        graph.plan().start(feeds, {{}, false});
        graph.finish();
    };
    step();
    graph.plan().settle();
    return 1000 * medianMilliseconds(step);
}

void printSteps(Plan& plan) {
    Report report;
    plan.describe(report);
    const std::vector<double> times = plan.timeSteps();
    for (size_t step = 0; step < times.size(); ++step)
        std::cout << cv::format("    %9.1f  %s\n", times[step], report.steps[step].kernel.c_str());
}

} // namespace

GradientBench::GradientBench(bool printsSteps)
    : printsSteps_(printsSteps), target_(training::trainingTarget(options_)) {
    options_.strict = true;
}

std::array<double, 2> GradientBench::time(const RecurrentRow& row) {
    cv::RNG generator;
    if (const size_t count = static_cast<size_t>(row.hidden) * row.hidden * cellOf(row).gates();
        count != weights_[0].size())
        for (Weights& each : weights_)
            each = Weights(noise(count, 1 / std::sqrt(row.hidden), generator));
    const size_t count = static_cast<size_t>(row.steps) * row.batch * row.hidden;
    const std::vector inputs{noise(count, 1, generator), noise(count, 1, generator)};
    Queue queue(target_.device);
    std::vector<Feed> feeds;
    for (const std::vector<float>& input : inputs) {
        const Buffer buffer = target_.device.allocate(count * sizeof(float));
        queue.write(buffer, 0, buffer.bytes, input.data());
        feeds.push_back(training::feedFrom(buffer));
    }
    queue.finish();

    auto toWeights = std::make_unique<BoundGraph>(graphOf(row, weights_, ToWeights), options_, target_);
    BoundGraph toInputs(graphOf(row, weights_, ToInputs), options_, target_);
    BoundGraph forward(graphOf(row, weights_, Forward), options_, target_);
    const std::array<double, 3> times{microsecondsOf(forward, {feeds[0]}), microsecondsOf(toInputs, feeds),
                                      microsecondsOf(*toWeights, feeds)};
    requireRight(forward, *toWeights, inputs, weights_[0]);
    if (printsSteps_)
        printSteps(toWeights->plan());
    previous_ = std::move(toWeights);
    return {times[ToInputs] - times[Forward], times[ToWeights] - times[ToInputs]};
}

} // namespace perf
