#include "job.hpp"

#include <numeric>
#include <sstream>

namespace cv::ocl4dnn_ext {
namespace {

std::ostream& operator<<(std::ostream& text, const Window& window) {
    return text << " window " << toText({window.y.size, window.x.size}) << " stride "
                << toText({window.y.stride, window.x.stride}) << " dilation "
                << toText({window.y.dilation, window.x.dilation}) << " padding "
                << toText({window.y.padding, window.x.padding});
}

std::ostream& operator<<(std::ostream& text, const Operand& operand) {
    text << (operand.isHalf ? " f16:" : " f32:") << toText(operand.shape);
    return operand.isDense() ? text : text << "/" << toText(operand.strides);
}

struct OperationWriter {
    std::ostream& text;

    void operator()(const Convolution& convolution) const {
        if (convolution.fusedDepthwise)
            text << "depthwise" << convolution.fusedDepthwise->window << " then ";
        text << "convolution" << convolution.window << " groups " << convolution.groups;
    }
    void operator()(const Pooling& pooling) const {
        constexpr const char* kinds[] = {"maximum", "index", "sum", "average"};
        text << "pooling " << kinds[pooling.kind] << pooling.window;
    }
    void operator()(const Elementwise& /*elementwise*/) const { text << "elementwise"; }
    void operator()(const Resample& resample) const { text << "resample axis " << resample.axis; }
    void operator()(const Softmax& softmax) const {
        text << (softmax.logarithmic ? "log_softmax" : "softmax") << " axis " << softmax.axis;
    }
    void operator()(const Normalize& normalize) const {
        text << "normalize axes " << normalize.firstAxis << ".." << normalize.lastAxis
             << (normalize.power == 2 ? " euclidean" : "");
    }
    void operator()(const DetectionOutput& detection) const {
        text << "detection classes " << detection.classes << " candidates " << detection.candidatesPerClass
             << (detection.groupsByClass ? " grouped" : "");
    }
    void operator()(const MatrixProduct& /*product*/) const { text << "matrix_product"; }
    void operator()(const Unpool& unpool) const { text << "unpool" << unpool.window; }
    void operator()(const Region& region) const {
        constexpr const char* kinds[] = {"logistic", "softmax", "activated"};
        text << "region " << kinds[region.kind];
    }
    void operator()(const RegionSuppression& /*suppression*/) const { text << "region_suppression"; }
    void operator()(const Recurrence& recurrence) const { text << "recurrence gates " << recurrence.gates(); }
    template <typename WithoutKernel>
    void operator()(const WithoutKernel& /*operation*/) const {
        text << "host";
    }
};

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

Operand denseOperand(const Shape& shape, int storage, bool isHalf) {
    return {shape, denseStrides(shape), storage, 0, isHalf};
}

void Job::locate(const std::vector<size_t>& storageStarts) {
    for (Task& each : tasks)
        for (std::vector<Operand>* operands : {&each.inputs, &each.outputs})
            for (Operand& operand : *operands)
                operand.offset += static_cast<int>(storageStarts[operand.storage] / operand.elementBytes());
}

std::string describe(const Job& job) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    for (const Task& task : job.tasks) {
        text << (&task == &job.task() ? "" : " & ");
        std::visit(OperationWriter{text}, task.operation);
        text << " from";
        for (const Operand& input : task.inputs)
            text << input;
        text << " to";
        for (const Operand& output : task.outputs)
            text << output;
    }
    return text.str();
}

double arithmeticOf(const Job& job) {
    double operations = 0;
    for (const Task& task : job.tasks) {
        double perOutput = 1;
        if (const auto* convolution = task.as<Convolution>())
            perOutput = 2.0 * convolution->window.taps() * task.inputs[0].shape[3] / convolution->groups;
        else if (const auto* pooling = task.as<Pooling>())
            perOutput = pooling->window.taps();
        else if (task.as<MatrixProduct>())
            perOutput = 2.0 * task.inputs[0].shape[3];
        else if (const auto* recurrence = task.as<Recurrence>())
            perOutput = 2.0 * recurrence->gates() * task.inputs[0].shape[3] / static_cast<double>(task.outputs.size());
        if (const auto* convolution = task.as<Convolution>(); convolution && convolution->fusedDepthwise)
            perOutput += perOutput * convolution->fusedDepthwise->window.taps() / convolution->columns();
        for (const Operand& output : task.outputs)
            operations += perOutput * static_cast<double>(elementCount(output.shape));
    }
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
