// A recurrent layer's gradients, against finite differences of a plain forward pass in float64.
#include "recurrent_layer.hpp"
#include "training/bound_graph.hpp"

#include <gtest/gtest.h>

#include <array>

namespace cv::ocl4dnn_ext::test {
namespace {

using Doubles = std::vector<double>;
// The sequences, the input weights and the hidden weights.
using Variables = std::array<Doubles, 3>;

double sigmoid(double sum) {
    return 1 / (1 + std::exp(-sum));
}

// The sum of one sample's hidden states in one direction, each times its gradient.
double lossOf(const RecurrentLayer& layer, const Variables& variables, int direction, int sample) {
    constexpr int units = RecurrentLayer::units;
    constexpr int depth = RecurrentLayer::depth;
    const int gates = layer.cell.gates();
    const auto initial = layer.initialState.begin() + (direction * RecurrentLayer::samples + sample) * units;
    Doubles hidden(initial, initial + units);
    Doubles cells = hidden;
    double loss = 0;
    for (int step = 0; step < RecurrentLayer::steps; ++step) {
        const int row = (direction == 0 ? step : RecurrentLayer::steps - 1 - step) * RecurrentLayer::samples + sample;
        const Doubles earlier = hidden;
        for (int unit = 0; unit < units; ++unit) {
            const auto sum = [&](int gate) {
                const int column = (direction * units + unit) * gates + gate;
                const double* input = &variables[0][row * depth];
                return std::inner_product(input, input + depth, &variables[1][column * depth], 0.0) +
                       std::inner_product(earlier.begin(), earlier.end(), &variables[2][column * units], 0.0);
            };
            if (gates > 1)
                cells[unit] = sigmoid(sum(0)) * std::tanh(sum(3)) + sigmoid(sum(1)) * cells[unit];
            hidden[unit] = gates > 1 ? sigmoid(sum(2)) * std::tanh(cells[unit]) : std::tanh(sum(0));
            loss += hidden[unit] * layer.ofHidden[(row * layer.directions + direction) * units + unit];
        }
    }
    return loss;
}

double slopeOf(const RecurrentLayer& layer, Variables variables, size_t variable, size_t index) {
    constexpr double stride = 1e-6;
    const double middle = variables[variable][index];
    double rise = 0;
    for (const double side : {-1, 1}) {
        variables[variable][index] = middle + side * stride;
        for (int walk = 0; walk < layer.directions * RecurrentLayer::samples; ++walk)
            rise += side * lossOf(layer, variables, walk % layer.directions, walk / layer.directions);
    }
    return rise / (2 * stride);
}

void expectRightGradients(const RecurrentLayer& layer) {
    Options options;
    options.strict = true;
    Target target = training::trainingTarget(options);
    training::BoundGraph graph(layer.backward(), options, target);
    graph.plan().start(
        {{layer.sequences.data(), layer.sequences.size()}, {layer.ofHidden.data(), layer.ofHidden.size()}}, {});
    graph.finish();
    const auto widened = [](const std::vector<float>& values) { return Doubles(values.begin(), values.end()); };
    const Variables variables{widened(layer.sequences), widened(layer.inputWeights), widened(layer.hiddenWeights)};
    for (size_t variable = 0; variable < variables.size(); ++variable)
        for (size_t index = 0; index < variables[variable].size(); ++index)
            ASSERT_NEAR(graph.plan().output(variable).get()[index], slopeOf(layer, variables, variable, index), 1e-5)
                << "element " << index << " of variable " << variable;
}

TEST(RecurrentGradients, PlainCell) {
    expectRightGradients({PLAIN_CELL, 1});
}

TEST(RecurrentGradients, LstmInBothDirections) {
    expectRightGradients({LSTM_CELL, 2});
}

TEST(RecurrentGradients, GruIsRefused) {
    EXPECT_THROW(RecurrentLayer(GRU_CELL, 1).backward(), Unsupported);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
