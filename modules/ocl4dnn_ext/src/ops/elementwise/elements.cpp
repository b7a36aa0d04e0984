#include "elements.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

struct Axis {
    int size = 1;
    Shape strides; // of each operand, the output first
};

// Innermost first, and with neighbours joined where every operand allows.
std::vector<Axis> joinedAxes(const std::vector<Operand>& operands, bool followsMemory) {
    std::vector<Axis> axes;
    for (size_t index = operands[0].shape.size(); index-- > 0;) {
        Axis axis{operands[0].shape[index]};
        for (const Operand& operand : operands)
            axis.strides.push_back(operand.shape[index] == 1 ? 0 : operand.strides[index]);
        if (axis.size > 1)
            axes.push_back(axis);
    }
    if (followsMemory)
        std::sort(axes.begin(), axes.end(), [](const Axis& a, const Axis& b) { return a.strides[0] < b.strides[0]; });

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
        joined.push_back({1, Shape(operands.size())});
    return joined;
}

} // namespace

// Spare axes cost little, and save programs.
Elements::Elements(const Task& task, bool followsMemory)
    : epilogue_(task.epilogue), fewestAxes_(followsMemory ? 3 : 1) {
    std::vector<Operand> operands = task.sideInputs();
    const size_t sides = operands.size();
    operands.insert(operands.begin(), task.outputs[0]);
    if (followsMemory)
        operands.push_back(task.inputs[0]);
    const std::vector<Axis> axes = joinedAxes(operands, followsMemory);
    for (const Axis& axis : axes)
        sizes_.push_back(axis.size);
    const auto tensorOf = [&](size_t number) {
        StridedTensor tensor{{operands[number].offset}, operands[number].type};
        for (size_t axis = 0; axis < std::min<size_t>(axes.size(), MOST_AXES); ++axis)
            tensor.layout.strides[axis] = axes[axis].strides[number];
        return tensor;
    };
    output_ = tensorOf(0);
    firstInput_ = tensorOf(operands.size() - 1);
    for (size_t side = 1; side <= sides; ++side)
        sides_.push_back(tensorOf(side));
}

bool Elements::holdVectors(int width) const {
    return sizes_[0] % width == 0 && output_.accessBy(width) == ADJACENT;
}

Defines Elements::defines(int vector) const {
    std::vector<SideAccess> sides;
    for (const StridedTensor& side : sides_)
        sides.push_back({side.type, side.accessBy(vector)});
    const int axes = sizes_.size() == 1 ? fewestAxes_ : sizes_.size() <= 3 ? 3 : MOST_AXES;
    return Defines{{"OUTPUT_TYPE", static_cast<int>(output_.type)}}.add(expressionDefines(epilogue_, sides, axes));
}

ElementArguments Elements::arguments(int vector) const {
    ElementArguments arguments{{}, output_.layout, argumentsOf(epilogue_, sides_)};
    for (size_t axis = 0; axis < MOST_AXES; ++axis)
        arguments.sizes[axis] = divisorOf(axis < sizes_.size() ? sizes_[axis] / (axis == 0 ? vector : 1) : 1);
    return arguments;
}

CodePaths Elements::codePaths() const {
    CodePaths paths;
    for (size_t axis = 0; axis < sizes_.size(); ++axis) {
        const std::string along = " along " + std::to_string(axis);
        paths.add({{"output" + along, true}, {"input" + along, firstInput_.layout.strides[axis] != 0}});
        for (size_t side = 0; side < sides_.size(); ++side)
            paths.add({{"side " + std::to_string(side) + along, sides_[side].layout.strides[axis] != 0}});
    }
    return paths;
}

} // namespace cv::ocl4dnn_ext
