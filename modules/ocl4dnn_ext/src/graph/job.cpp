#include "job.hpp"

#include <numeric>

namespace cv::ocl4dnn_ext {
namespace {

std::string describe(const Operand& operand) {
    // Of an element's type only its size bears on speed, so all are named as floats.
    return " f" + std::to_string(8 * operand.elementBytes()) + ":" + toText(operand.shape) +
           (operand.isDense() ? "" : "/" + toText(operand.strides));
}

} // namespace

int Operand::offsetOf(const Shape& coordinates) const {
    return std::inner_product(coordinates.begin(), coordinates.end(), strides.begin(), offset);
}

int Operand::span() const {
    int last = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        last += (shape[axis] - 1) * strides[axis];
    return last + 1;
}

bool Operand::isDense() const {
    const Shape dense = denseStrides(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis)
        if (shape[axis] > 1 && strides[axis] != dense[axis])
            return false;
    return true;
}

bool Operand::holdsVectors(int width) const {
    if (shape.back() % width != 0 || offset % width != 0 || (width > 1 && strides.back() != 1))
        return false;
    for (size_t axis = 0; axis + 1 < shape.size(); ++axis)
        if (shape[axis] > 1 && strides[axis] % width != 0)
            return false;
    return true;
}

bool Operand::holdsVectorsAlong(size_t axis, int width) const {
    Operand turned = *this;
    std::swap(turned.shape[axis], turned.shape.back());
    std::swap(turned.strides[axis], turned.strides.back());
    return turned.holdsVectors(width);
}

void Operand::crop(size_t axis, int size) {
    const bool wasDense = isDense();
    shape[axis] = std::clamp(size, 1, shape[axis]);
    if (wasDense)
        strides = denseStrides(shape);
}

Operand denseOperand(const Shape& shape, int storage, ElementType type) {
    return {shape, denseStrides(shape), storage, 0, type};
}

void Job::locate(const std::vector<size_t>& storageStarts) {
    changeEachOperand([&](Operand& operand) {
        operand.offset += static_cast<int>(storageStarts[operand.storage] / operand.elementBytes());
    });
}

std::string describe(const Job& job) {
    std::string text;
    for (const Task& task : job.tasks) {
        text += (text.empty() ? "" : " & ") + task.definition().describe(task) + " from";
        for (size_t input = 0; input < task.inputs.size(); ++input)
            if (task.useOf(input) != Use::SideInput || task.inputs[input].shape == task.outputs[0].shape)
                text += describe(task.inputs[input]);
        text += " to";
        for (const Operand& output : task.outputs)
            text += describe(output);
    }
    return text;
}

double arithmeticOf(const Job& job) {
    double operations = 0;
    for (const Task& task : job.tasks)
        for (const Operand& output : task.outputs)
            operations += task.definition().arithmeticOf(task) * static_cast<double>(elementCount(output.shape));
    return operations;
}

double bytesMovedBy(const Job& job) {
    double bytes = 0;
    job.forEachOperand([&](const Operand& operand, bool /*isOutput*/) {
        bytes += static_cast<double>(elementCount(operand.shape)) * operand.elementBytes();
    });
    return bytes;
}

} // namespace cv::ocl4dnn_ext
