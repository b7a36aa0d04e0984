// Only the way back from step to step is sequential. The gates, which the forward pass did not keep, and the weights'
// gradient are each one product over all steps.
#include "ops/convolution/convolution.hpp"
#include "rules.hpp"
#include "training/kernels/operations.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::training {
namespace {

class Direction {
public:
    Direction(const Node& node, int number, Gradients& all)
        : node_(node), number_(number), all_(all), builder_(all.builder()), own_(*node.as<Recurrence>()) {
        const Shape whole = all.valueOf(node.outputs[0]).shape;
        shape_ = {whole[0], whole[1], whole[3]};
        own_.isReversed |= number > 0;
        if (const Weights both = own_.weights; whole[2] > 1)
            own_.weights = both.derived("direction " + std::to_string(number), both.size() / 2, [both, number] {
                const float* first = both.values().data() + number * both.size() / 2;
                return std::vector(first, first + both.size() / 2);
            });
        earlierHidden_ = builder_.reshaped(oneStepEarlier(node.outputs[0], node.inputs[1]), {rows(), units()});
    }

    // [time][sample][1][unit][gate]
    Value ofGates(const Value& gradient, TensorId cells) {
        std::vector<Value> inputs{ownPartOf(gradient, shape_), ownPartOf(all_.valueOf(node_.outputs[0]), shape_)};
        if (own_.cell == LSTM_CELL) {
            const Shape sums{rows(), columns()};
            const Value recurrent =
                timesWeights(earlierHidden_, 1, own_.weights, std::vector<float>(columns()), sums, builder_);
            inputs[1] = builder_.elementwise(Expression::input(0) + Expression::input(1),
                                             {recurrent, ownPartOf(all_.valueOf(node_.inputs[0]), sums)});
            inputs.push_back(ownPartOf(all_.valueOf(cells), shape_));
            inputs.push_back(oneStepEarlier(cells, node_.inputs[2]));
        }
        const Value gates =
            builder_.addPlain(RecurrenceGradient{own_}, inputs, {{shape_[0], shape_[1], units(), own_.gates()}})[0];
        return builder_.reshaped(gates, {shape_[0], shape_[1], 1, units(), own_.gates()});
    }

    // [1][unit * gate][unit]
    Value ofWeights(const Value& gates) {
        const Value sums = gradientOfMatrix(earlierHidden_, builder_.reshaped(gates, {rows(), columns()}), builder_);
        return builder_.reshaped(sums, {1, columns(), units()});
    }

private:
    int rows() const { return shape_[0] * shape_[1]; }
    int units() const { return shape_[2]; }
    int columns() const { return units() * own_.gates(); }

    Value along(const Value& value, int axis, int first, int count) {
        Shape starts(value.rank());
        Shape shape = value.shape;
        starts[axis] = first;
        shape[axis] = count;
        return builder_.sliced(value, starts, Shape(value.rank(), 1), shape);
    }

    Value ownPartOf(const Value& both, const Shape& shape) {
        return builder_.reshaped(along(both, 2, number_, 1), shape);
    }

    Value oneStepEarlier(TensorId states, TensorId initial) {
        Value first = along(all_.valueOf(initial), 0, number_, 1);
        if (shape_[0] == 1)
            return first;
        const Value rest = along(ownPartOf(all_.valueOf(states), shape_), 0, own_.isReversed ? 1 : 0, shape_[0] - 1);
        return builder_.concatenated(own_.isReversed ? std::vector{rest, first} : std::vector{first, rest}, 0);
    }

    const Node& node_;
    int number_;
    Gradients& all_;
    GraphBuilder& builder_;
    Recurrence own_;
    Shape shape_; // [time][sample][unit]
    Value earlierHidden_;
};

} // namespace

void throughRecurrence(const Node& node, const Value& gradient, Gradients& all) {
    const Recurrence& recurrence = *node.as<Recurrence>();
    const std::vector<float>& constants = recurrence.gateConstants;
    unsupportedIf(recurrence.cell == GRU_CELL, "GRU cells");
    unsupportedIf(recurrence.cell == LSTM_CELL &&
                      (recurrence.cellLimit != infinity || recurrence.gateActivation != SIGMOID ||
                       recurrence.candidateActivation != TANH || recurrence.outputActivation != TANH ||
                       std::any_of(constants.begin(), constants.end(), [](float each) { return each != 0; })),
                  "peepholes, a limit or other activations");
    unsupportedIf(all.needs(node.inputs[1]) || all.needs(node.inputs.back()), "initial states that are learnt");
    GraphBuilder& builder = all.builder();
    const TensorId cells = recurrence.cell == LSTM_CELL ? builder.secondOutputBeside(node.outputs[0]) : -1;
    std::vector<Value> ofGates;
    std::vector<Value> ofWeights;
    for (int number = 0; number < gradient.shape[2]; ++number) {
        Direction direction(node, number, all);
        ofGates.push_back(direction.ofGates(gradient, cells));
        ofWeights.push_back(direction.ofWeights(ofGates.back()));
    }
    all.add(node.inputs[0], builder.concatenated(ofGates, 2));
    all.setOfWeights(node, builder.concatenated(ofWeights, 0));
}

} // namespace cv::ocl4dnn_ext::training
