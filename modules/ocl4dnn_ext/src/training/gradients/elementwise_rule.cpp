// Differentiates an expression, from its result back to its inputs.
#include "rules.hpp"

#include <cmath>

namespace cv::ocl4dnn_ext::training {
namespace {

using Term = Expression::Term;
using Operands = std::vector<Expression>;

Expression applyTo(Function function, const Operands& operands) {
    return operands.size() == 1   ? apply(function, {operands[0]})
           : operands.size() == 2 ? apply(function, {operands[0], operands[1]})
                                  : apply(function, {operands[0], operands[1], operands[2]});
}

// What operand `which` gets of `g`, the gradient of the step's result `y`. None for a function that only steps.
std::optional<Expression> shareOf(Function function, const Operands& all, size_t which, const Expression& y,
                                  const Expression& g) {
    const Expression& a = all[0];
    const Expression& b = all[std::min<size_t>(all.size() - 1, 1)];
    const bool isFirst = which == 0;
    // A branch that was not taken may have overflowed, and its zero must stay a zero.
    const auto times = [&](const Expression& slope) { return apply(Function::Where, {g, g * slope, 0.0F}); };
    const auto either = [&](const Expression& low, const Expression& high, bool ifBelow) {
        return ifBelow ? ifLess(low, high, g, 0.0F) : ifLess(low, high, 0.0F, g);
    };
    // clang-format off
    switch (function) {
    case Function::Add: return g;
    case Function::Subtract: return isFirst ? g : g * -1.0F;
    case Function::Multiply: return g * (isFirst ? b : a);
    case Function::Divide: return isFirst ? g / b : g * y / b * -1.0F;
    case Function::Maximum: return either(a, b, !isFirst);
    case Function::Minimum: return either(b, a, !isFirst);
    case Function::Power:
        return isFirst ? g * b * apply(Function::Power, {a, b - 1.0F}) : g * y * apply(Function::Log, {a});
    case Function::Where:
        return isFirst ? std::nullopt : std::optional(which == 1 ? apply(function, {a, g, 0.0F}) : apply(function, {a, 0.0F, g}));
    case Function::LeakyRelu: return isFirst ? ifLess(0.0F, a, g, g * b) : ifLess(0.0F, a, 0.0F, g * a);
    case Function::Clip:
        unsupportedIf(!isFirst, "computed bounds");
        return ifLess(b, y, ifLess(y, all[2], g, 0.0F), 0.0F);
    case Function::Sigmoid: return g * y * (1.0F - y);
    case Function::Tanh: return g * (1.0F - y * y);
    case Function::Softplus: return g * apply(Function::Sigmoid, {a});
    case Function::Abs: return ifLess(a, 0.0F, g * -1.0F, either(0.0F, a, true));
    case Function::Exp: return times(y);
    case Function::Expm1: return times(y + 1.0F);
    case Function::Log: return g / a;
    case Function::Sqrt: return g * 0.5F / y;
    case Function::Erf: return g * apply(Function::Exp, {a * a * -1.0F}) * 1.12837917F; // 2 / sqrt(pi)
    case Function::Less: case Function::Equal: case Function::Ceil: case Function::Floor: case Function::Truncate:
    case Function::Round: return std::nullopt;
    default: throw Unsupported(std::string("the function ") + nameOf(function));
    }
    // clang-format on
}

// Input `count` of the results is the gradient, and the next is the expression's own value.
std::vector<std::optional<Expression>> derivativesOf(const Expression& expression, int count) {
    const std::vector<Expression::Step>& steps = expression.steps();
    const Expression output = Expression::input(count + 1);
    Operands results;
    const auto operandsOf = [&](const Expression::Step& step) {
        Operands operands;
        for (const Term& term : step.operands)
            operands.push_back(term.kind == Term::Result  ? results[term.index]
                               : term.kind == Term::Input ? Expression::input(term.index)
                                                          : Expression(term.constant));
        return operands;
    };
    for (const Expression::Step& step : steps)
        results.push_back(&step == &steps.back() ? output : applyTo(step.function, operandsOf(step)));

    std::vector<std::optional<Expression>> sums(count + steps.size());
    const auto add = [&](const Term& term, const std::optional<Expression>& share) {
        std::optional<Expression>& sum = sums[term.index + (term.kind == Term::Result ? count : 0)];
        if (share && term.kind != Term::Constant)
            sum = sum ? *sum + *share : *share;
    };
    add(expression.result(), Expression::input(count));
    for (size_t index = steps.size(); index-- > 0;) {
        const Expression::Step& step = steps[index];
        Operands operands = operandsOf(step);
        // A rectifier's output has its input's sign. Only one of the two is then stored, and the other is fused away.
        if (step.function == Function::LeakyRelu && step.operands[1].kind == Term::Constant &&
            step.operands[1].constant >= 0)
            operands[0] = results[index];
        const std::optional<Expression>& own = sums[count + index];
        for (size_t which = 0; own && which < operands.size(); ++which)
            if (step.operands[which].kind != Term::Constant)
                add(step.operands[which], shareOf(step.function, operands, which, results[index], *own));
    }
    sums.resize(count);
    return sums;
}

} // namespace

void throughElementwise(const Node& node, const Value& gradient, Gradients& all) {
    const auto count = static_cast<int>(node.inputs.size());
    const std::vector<std::optional<Expression>> derivatives = derivativesOf(node.epilogue, count);
    for (int input = 0; input < count; ++input) {
        const std::optional<Expression>& derivative = derivatives[input];
        if (!derivative || !all.needs(node.inputs[input]))
            continue;
        // It reads the gradient first, and nothing that it has no use for.
        std::vector<Value> values{gradient};
        Operands places(count + 2);
        for (int index = 0; index < count + 2; ++index) {
            if (index == count || derivative->usesOf({Term::Input, index}) == 0)
                continue;
            places[index] = Expression::input(static_cast<int>(values.size()));
            values.push_back(all.valueOf(index < count ? node.inputs[index] : node.outputs[0]));
        }
        const Expression share = derivative->of(places);
        unsupportedIf(!share.fitsInAKernel(), "so long a formula");
        all.add(node.inputs[input], summedTo(all.builder().elementwise(share, values),
                                             all.valueOf(node.inputs[input]).shape, all.builder()));
    }
}

} // namespace cv::ocl4dnn_ext::training
