#include "cumulative_sum.hpp"

#include "ops/lines/line_family.hpp"
#include "ops/registration.hpp"

#include <cmath>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

AxisRange axesOf(const Task& task) {
    return {task.as<CumulativeSum>()->axis, task.as<CumulativeSum>()->axis};
}

class CumulativeSumDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        return "cumulative_sum " + ocl4dnn_ext::describe(axesOf(task));
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return referenceByLines(task, axesOf(task), arena, [sum = *task.as<CumulativeSum>()](std::vector<double> line) {
            double total = 0;
            for (size_t i = 0; i < line.size(); ++i) {
                double& element = line[sum.isReversed ? line.size() - 1 - i : i];
                const double before = std::exchange(total, total + element);
                element = sum.isExclusive ? before : total;
            }
            return line;
        });
    }

    bool takesEpilogue() const override { return true; }

    CheckRules checkRules(const Task& task) const override {
        return {std::sqrt(static_cast<float>(axesOf(task).lengthIn(task.inputs[0].shape)))};
    }
};

LineKernel kernelOf(const Task& task) {
    const CumulativeSum& sum = *task.as<CumulativeSum>();
    return {"cumulative_sum", axesOf(task), {{"EXCLUSIVE", sum.isExclusive}, {"REVERSED", sum.isReversed}}};
}

} // namespace

const Definition& CumulativeSum::definition() {
    static const CumulativeSumDefinition definition;
    return definition;
}

Value summedCumulatively(const Value& input, CumulativeSum sum, GraphBuilder& builder) {
    const auto [joined, range] = withAxesJoined(input, {sum.axis}, builder);
    sum.axis = range.first;
    return builder.add(sum, {joined}, joined.shape, joined.order);
}

Registration cumulativeSumRegistration() {
    return {&CumulativeSum::definition(), {lineFamily("cumulative_sum", kernelOf)}};
}

} // namespace cv::ocl4dnn_ext
