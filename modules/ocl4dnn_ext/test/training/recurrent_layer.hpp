// A small recurrent layer with its backward pass.
#pragma once

#include "ops/convolution/convolution.hpp"
#include "ops/recurrence/recurrence.hpp"
#include "training/gradients/gradients.hpp"

#include <opencv2/core.hpp>

namespace cv::ocl4dnn_ext::test {

struct RecurrentLayer {
    static constexpr int steps = 5;
    static constexpr int samples = 3;
    static constexpr int depth = 4;
    static constexpr int units = 6;

    RecurrentLayer(CellKind kind, int directionCount) : cell{kind}, directions(directionCount) {}

    int columns() const { return directions * units * cell.gates(); }

    std::vector<float> drawn(int count) {
        std::vector<float> values(count);
        generator.fill(values, RNG::UNIFORM, -0.7, 0.7);
        return values;
    }

    // Inputs: the sequences, and the gradient of the hidden states. Outputs: the gradients to the sequences and to
    // both matrices.
    Graph backward() const {
        GraphBuilder builder;
        const Value input = builder.input({steps * samples, depth});
        const Value given = builder.input({steps, samples, directions, units});
        const Value projected = timesWeights(input, 1, Weights(inputWeights), std::vector<float>(columns()),
                                             {steps, samples, directions, units, cell.gates()}, builder);
        const auto isProduct = [](const Node& node) { return node.as<Convolution>() != nullptr; };
        const TensorId product = std::find_if(builder.nodes().begin(), builder.nodes().end(), isProduct)->outputs[0];
        Recurrence whole = cell;
        whole.weights = Weights(hiddenWeights);
        whole.gateConstants.resize(columns());
        std::vector<Value> inputs{projected, builder.constant({directions, samples, units}, initialState)};
        inputs.resize(cell.cell == LSTM_CELL ? 3 : 2, Value(inputs[1]));
        const Value hidden = builder.addPlain(whole, inputs, {given.shape})[0];

        training::Gradients gradients(builder, {input.tensor}, {product, hidden.tensor});
        gradients.add(hidden.tensor, given);
        gradients.propagate();
        return builder.finish(
            {gradients.of(input.tensor), gradients.ofWeights(product), gradients.ofWeights(hidden.tensor)});
    }

    Recurrence cell;
    int directions;
    RNG generator;
    std::vector<float> sequences = drawn(steps * samples * depth);
    std::vector<float> inputWeights = drawn(columns() * depth);
    std::vector<float> hiddenWeights = drawn(columns() * units);
    std::vector<float> initialState = drawn(directions * samples * units); // of the hidden states and the cells alike
    std::vector<float> ofHidden = drawn(steps * samples * directions * units);
};

} // namespace cv::ocl4dnn_ext::test
