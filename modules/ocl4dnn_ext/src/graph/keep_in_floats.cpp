#include "passes.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

using Term = Expression::Term;

// Its operands or its result may lie anywhere in a float's range.
bool isDelicate(const Expression::Step& step) {
    switch (step.function) {
    case Function::Multiply:
        return step.operands[0] == step.operands[1];
    case Function::Divide:
        return step.operands[1].kind != Term::Constant;
    case Function::NearestQuotient:
    case Function::Remainder:
    case Function::Power:
    case Function::Exp:
    case Function::Sinh:
    case Function::Cosh:
    case Function::Log:
    case Function::Sqrt:
        return true;
    default:
        return false;
    }
}

bool squashes(Function function) {
    constexpr Function bounded[] = {Function::Sigmoid, Function::Tanh, Function::Erf, Function::Less,
                                    Function::Equal,   Function::Sin,  Function::Cos};
    return std::find(std::begin(bounded), std::end(bounded), function) != std::end(bounded);
}

bool hasDelicateResult(const Expression& expression) {
    std::vector<bool> results;
    const auto isWide = [&](const Term& term) { return term.kind == Term::Result && results[term.index]; };
    for (const Expression::Step& step : expression.steps())
        results.push_back(isDelicate(step) || (!squashes(step.function) &&
                                               std::any_of(step.operands.begin(), step.operands.end(), isWide)));
    return isWide(expression.result());
}

// Those that reach a delicate step.
std::set<int> delicateInputsOf(const Expression& expression) {
    const std::vector<Expression::Step>& steps = expression.steps();
    std::vector<bool> feedsOne(steps.size());
    std::set<int> inputs;
    for (size_t index = steps.size(); index-- > 0;) {
        if (!feedsOne[index] && !isDelicate(steps[index]))
            continue;
        for (const Term& operand : steps[index].operands) {
            if (operand.kind == Term::Result)
                feedsOne[operand.index] = true;
            else if (operand.kind == Term::Input)
                inputs.insert(operand.index);
        }
    }
    return inputs;
}

// Its results are as exact as its inputs, since it has no weights.
bool passesRoundingOn(const Node& node) {
    return node.as<Elementwise>() || node.rearranges() || node.definition().roundingRules(node).givesStatistics;
}

std::string nameOf(const Node& node) {
    return node.layers.empty() ? "a copy" : node.layers.back();
}

// An epilogue may centre or scale a side input, such as a model's raw one, so a copy on the way there must not round
// it.
void keepViewsOfFloats(GraphEditor& editor, TensorId side) {
    const Node* view = editor.producerOf(side);
    if (!view || !(view->as<Reshape>() || view->as<StridedView>()) || !liesInFloats(editor, view->inputs[0]))
        return;
    if (ElementType& type = editor.graph.tensors[side].type; type == ElementType::Float16)
        type = ElementType::Float32;
    keepViewsOfFloats(editor, view->inputs[0]);
}

} // namespace

std::vector<std::string> keepInFloats(GraphEditor& editor, const std::set<std::string>& named) {
    Graph& graph = editor.graph;
    for (const Node& node : graph.nodes)
        for (const TensorId side : node.sideInputs())
            keepViewsOfFloats(editor, side);
    std::vector<bool> isKept(graph.tensors.size());
    std::vector<bool> feedsDelicate(graph.tensors.size());
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
        const RoundingRules rules = node->definition().roundingRules(*node);
        const std::set<int> delicate = delicateInputsOf(node->epilogue);
        const bool isFed = feedsDelicate[node->outputs[0]];
        for (size_t input = 0, own = node->ownInputCount(); input < node->inputs.size(); ++input) {
            const bool isDelicateItself = input < own
                                              ? rules.magnifies || (delicate.count(0) != 0 && passesRoundingOn(*node))
                                              : delicate.count(static_cast<int>(input - own) + 1) != 0;
            if (isDelicateItself || (isFed && passesRoundingOn(*node)))
                feedsDelicate[node->inputs[input]] = true;
        }
        for (const TensorId output : node->outputs)
            isKept[output] = feedsDelicate[output] || rules.givesStatistics || hasDelicateResult(node->epilogue) ||
                             named.count(nameOf(*node)) != 0;
    }

    std::vector<std::string> halves;
    std::set<std::string> listed;
    const auto holdsHalves = [&](TensorId tensor) { return graph.tensors[tensor].type == ElementType::Float16; };
    for (const Node& node : graph.nodes) {
        const auto anyInput = [&](const auto& test) {
            return std::any_of(node.inputs.begin(), node.inputs.end(), test);
        };
        for (const TensorId output : node.outputs) {
            // A view may become a copy, which must not round.
            if (node.rearranges() && anyInput([&](TensorId input) { return isKept[input]; }))
                isKept[output] = true;
            if (isKept[output] && holdsHalves(output))
                graph.tensors[output].type = ElementType::Float32;
            const bool mayRound = !node.rearranges() || anyInput(std::not_fn(holdsHalves));
            if (holdsHalves(output) && mayRound && listed.insert(nameOf(node)).second)
                halves.push_back(nameOf(node));
        }
    }
    return halves;
}

} // namespace cv::ocl4dnn_ext
