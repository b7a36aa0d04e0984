#include "expression_code.hpp"

#include "common/error.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

using Term = Expression::Term;

namespace {

// A residual is added on either side, and both ways should share a program.
std::vector<Term> operandsInOrder(const Expression::Step& step) {
    const auto isSide = [](const Term& term) { return term.kind == Term::Input && term.index > 0; };
    std::vector<Term> operands = step.operands;
    if ((step.function == Function::Add || step.function == Function::Multiply) && isSide(operands[0]) &&
        !isSide(operands[1]) && operands[1].kind != Term::Constant)
        std::swap(operands[0], operands[1]);
    return operands;
}

} // namespace

Access StridedTensor::accessBy(int vector) const {
    if (vector == 1 || layout.strides[0] == 0)
        return REPEATED;
    const auto isAligned = [vector](int distance) { return distance % vector == 0; };
    const bool holdsFloats = type == ElementType::Float32 || type == ElementType::Float16;
    return holdsFloats && layout.strides[0] == 1 && isAligned(layout.offset) &&
                   std::all_of(layout.strides + 1, std::end(layout.strides), isAligned)
               ? ADJACENT
               : SCATTERED;
}

ExpressionCode codeOf(const Expression& expression, const std::vector<SideAccess>& sides) {
    constexpr const char* accessNames[] = {"ADJACENT", "REPEATED", "SCATTERED"};
    std::vector<std::string> results;
    int constants = 0;
    const auto textOf = [&](const Term& term) -> std::string {
        if (term.kind == Term::Constant)
            return "CONSTANT(" + std::to_string(constants++) + ")";
        if (term.kind == Term::Result)
            return results[term.index];
        if (term.index == 0)
            return "result";
        const SideAccess& side = sides[term.index - 1];
        return "SIDE(" + std::to_string(term.index - 1) + "," + std::to_string(static_cast<int>(side.type)) + "," +
               accessNames[side.access] + ")";
    };

    std::string saves;
    int saved = 0;
    for (const Expression::Step& step : expression.steps()) {
        std::string call = nameOf(step.function);
        const std::vector<Term> operands = operandsInOrder(step);
        for (const Term& operand : operands)
            call += (&operand == &operands.front() ? "(" : ",") + textOf(operand);
        call += ")";
        if (expression.usesOf({Term::Result, static_cast<int>(results.size())}) > 1) {
            saves += "SAVE(" + std::to_string(saved) + "," + call + "),";
            call = "SAVED(" + std::to_string(saved++) + ")";
        }
        results.push_back(std::move(call));
    }
    return {saves + textOf(expression.result()), saved};
}

Defines expressionDefines(const Expression& expression, const std::vector<SideAccess>& sides, int axes) {
    ExpressionCode code = codeOf(expression, sides);
    return Defines{{"AXES", axes}, {"SAVED_VALUES", code.savedValues}}.addText("EXPRESSION", std::move(code.text));
}

ExpressionArguments argumentsOf(const Expression& expression, const std::vector<StridedTensor>& sides) {
    if (!expression.fitsInAKernel())
        fail("internal error: an expression is too long for a kernel");
    ExpressionArguments arguments{{expression.result().constant}};
    float* constant = arguments.constants;
    for (const Expression::Step& step : expression.steps())
        for (const Term& operand : step.operands)
            if (operand.kind == Term::Constant)
                *constant++ = operand.constant;
    for (size_t side = 0; side < sides.size(); ++side)
        arguments.sides[side] = sides[side].layout;
    return arguments;
}

} // namespace cv::ocl4dnn_ext
