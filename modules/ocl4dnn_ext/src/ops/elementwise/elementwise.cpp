#include "compiler/arguments.hpp"
#include "compiler/cost_model.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

struct Axis {
    int size = 1;
    Shape strides; // of each input, then of the output; zero where an input repeats
};

// Innermost first, by the output's order in memory, and with neighbours joined where every operand allows.
std::vector<Axis> axesOf(const Task& task) {
    const Operand& output = task.outputs[0];
    std::vector<Axis> axes;
    for (size_t index = 0; index < output.shape.size(); ++index) {
        Axis axis{output.shape[index]};
        for (const Operand& input : task.inputs)
            axis.strides.push_back(input.shape[index] == 1 ? 0 : input.strides[index]);
        axis.strides.push_back(output.strides[index]);
        if (axis.size > 1)
            axes.push_back(axis);
    }
    std::sort(axes.begin(), axes.end(),
              [](const Axis& a, const Axis& b) { return a.strides.back() < b.strides.back(); });

    std::vector<Axis> joined;
    for (const Axis& axis : axes) {
        const auto continues = [&](int outer, int inner) { return outer == std::int64_t{inner} * joined.back().size; };
        if (!joined.empty() &&
            std::equal(axis.strides.begin(), axis.strides.end(), joined.back().strides.begin(), continues))
            joined.back().size *= axis.size;
        else
            joined.push_back(axis);
    }
    if (joined.empty())
        joined.push_back({1, Shape(task.inputs.size() + 1)});
    return joined;
}

const Operand& operandNumber(const Task& task, size_t number) {
    return number < task.inputs.size() ? task.inputs[number] : task.outputs[0];
}

bool allowsVectors(const Task& task, const std::vector<Axis>& axes, int width) {
    for (size_t number = 0; number <= task.inputs.size(); ++number) {
        const auto isAligned = [&](const Axis& axis) { return axis.strides[number] % width == 0; };
        const int stride = axes[0].strides[number];
        if (stride != 0 && (stride != 1 || operandNumber(task, number).offset % width != 0 ||
                            !std::all_of(axes.begin() + 1, axes.end(), isAligned)))
            return false;
    }
    return axes[0].size % width == 0;
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    if (!job.as<Elementwise>())
        return {};
    const std::vector<Axis> axes = axesOf(job.task());
    if (axes.size() > ELEMENTWISE_AXES)
        return {};
    const int vector = widestVector(traits, [&](int width) { return allowsVectors(job.task(), axes, width); });
    std::vector<Proposal> proposals{{{{"VECTOR", vector}}, estimateStreaming(bytesMovedBy(job), traits)}};
    if (vector > 1)
        proposals.push_back({{{"VECTOR", 1}}, lastResort});
    return proposals;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Elementwise& elementwise = *task.as<Elementwise>();
    const std::vector<Axis> axes = axesOf(task);
    const auto layoutOf = [&](size_t number) {
        StridedLayout layout{operandNumber(task, number).offset};
        for (size_t axis = 0; axis < axes.size(); ++axis)
            layout.strides[axis] = axes[axis].strides[number];
        return layout;
    };
    const size_t second = elementwise.combination == FIRST_ALONE ? 0 : 1;
    const size_t addend = elementwise.hasAddend ? task.inputs.size() - 1 : 0;

    ElementwiseArguments arguments{};
    for (size_t axis = 0; axis < ELEMENTWISE_AXES; ++axis)
        arguments.sizes[axis] =
            divisorOf(axis < axes.size() ? axes[axis].size / (axis == 0 ? tunables["VECTOR"] : 1) : 1);
    arguments.first = layoutOf(0);
    arguments.second = layoutOf(second);
    arguments.addend = layoutOf(addend);
    arguments.output = layoutOf(task.inputs.size());
    arguments.count = static_cast<int>(elementCount(task.outputs[0].shape) / tunables["VECTOR"]);
    arguments.firstScale = elementwise.firstScale;
    arguments.secondScale = elementwise.secondScale;
    arguments.activation = argumentsOf(elementwise.activation);

    ProgramSource program{"elementwise", tunables};
    // Spare axes cost little, and save programs.
    program.defines.add({{"GROUP_SIZE", plainGroupSize(traits)},
                         {"AXES", axes.size() <= 3 ? 3 : ELEMENTWISE_AXES},
                         {"COMBINATION", elementwise.combination},
                         {"HAS_ADDEND", elementwise.hasAddend},
                         {"ACTIVATION", elementwise.activation.kind},
                         {"INPUT_HALF", task.inputs[0].isHalf},
                         {"SECOND_HALF", task.inputs[second].isHalf},
                         {"ADDEND_HALF", task.inputs[addend].isHalf},
                         {"OUTPUT_HALF", task.outputs[0].isHalf}});
    return {{launchOf(std::move(program), arguments.count, {Arena(), Arena(), byValue(arguments)})}};
}

} // namespace

Family elementwiseFamily() {
    return {"elementwise", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
