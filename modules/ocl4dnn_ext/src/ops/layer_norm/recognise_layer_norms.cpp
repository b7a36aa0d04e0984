// From each mean, follows what is computed from it as an expression in x, its mean and its variance. Since expressions
// have one form, it does not matter how an exporter or an importer spelt the steps, or which of them it repeated.
#include "layer_norm.hpp"
#include "ops/reduce/reduce.hpp"

#include <algorithm>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

Expression deviation() {
    return Expression::input(0) - Expression::input(1);
}

std::optional<float> epsilonIn(const Expression& expression) {
    const auto standardized = [](float epsilon) {
        return deviation() / apply(Function::Sqrt, {Expression::input(2) + epsilon});
    };
    float epsilon = 0;
    for (const Expression::Step& step : expression.steps())
        epsilon = step.function == Function::Add ? step.operands[1].constant : epsilon;
    return expression == standardized(epsilon) ? std::optional(epsilon) : std::nullopt;
}

class Follower {
public:
    Follower(GraphEditor& editor, const Node& mean, const AxisRange& axes)
        : editor_(editor), axes_(axes), input_(mean.inputs[0]), shape_(editor.graph.shapeOf(input_)) {
        known_[input_] = Expression::input(0);
        learn(mean, Expression::input(1));
    }

private:
    void learn(const Node& node, const Expression& expression) {
        constexpr size_t longestSpelling = 6;
        if (expression.steps().size() > longestSpelling || !known_.emplace(node.outputs[0], expression).second)
            return;
        remember(node.layers);
        for (Node* reader : std::vector<Node*>(editor_.readersOf(node.outputs[0])))
            follow(*reader);
    }

    void follow(Node& node) {
        // A step on one tensor alone gives the same elements in any shape.
        const bool ignoresShape =
            node.as<Reshape>() || (node.as<Elementwise>() && node.inputs.size() == 1 &&
                                   editor_.graph.shapeOf(node.inputs[0]) == editor_.graph.shapeOf(node.outputs[0]));
        std::vector<Expression> inputs;
        for (const TensorId input : node.inputs) {
            const auto found = known_.find(input);
            if (found == known_.end() || (!ignoresShape && editor_.graph.shapeOf(input) != shapeOf(found->second)))
                return;
            inputs.push_back(found->second);
        }
        if (node.as<Reshape>())
            learn(node, inputs[0]);
        else if (axesOfMean(editor_.graph, node) == axes_ && inputs[0] == deviation() * deviation())
            learn(node, Expression::input(2));
        else if (node.as<Elementwise>())
            followElementwise(node, node.epilogue.of(inputs));
    }

    void followElementwise(Node& node, const Expression& expression) {
        const std::optional<float> epsilon = epsilonIn(expression);
        if (!epsilon || editor_.graph.shapeOf(node.outputs[0]) != shape_) {
            learn(node, expression);
            return;
        }
        remember(node.layers);
        editor_.setInputs(node, {input_});
        node = {{LayerNorm{axes_, *epsilon}, node.inputs, node.outputs, layers_}};
    }

    // In any other shape it would broadcast differently.
    Shape shapeOf(const Expression& expression) const {
        return expression.usesOf({}) > 0 ? shape_ : axes_.reducedShapeOf(shape_);
    }

    void remember(const std::vector<std::string>& layers) {
        for (const std::string& layer : layers)
            if (std::find(layers_.begin(), layers_.end(), layer) == layers_.end())
                layers_.push_back(layer);
    }

    GraphEditor& editor_;
    AxisRange axes_;
    TensorId input_;
    Shape shape_;
    std::map<TensorId, Expression> known_;
    std::vector<std::string> layers_;
};

} // namespace

void recogniseLayerNorms(GraphEditor& editor) {
    for (const Node& node : editor.graph.nodes)
        if (const std::optional<AxisRange> axes = axesOfMean(editor.graph, node))
            const Follower follower(editor, node, *axes);
}

} // namespace cv::ocl4dnn_ext
