// The graph as kernels see it: operations on strided views of memory.
#pragma once

#include "application.hpp"
#include "element_type.hpp"

namespace cv::ocl4dnn_ext {

struct Operand {
    Shape shape;
    Shape strides;
    int storage = 0;
    // In elements: from the storage's start, and after Job::locate() from the arena's.
    int offset = 0;
    ElementType type = ElementType::Float32;

    bool isHalf() const { return type == ElementType::Float16; }
    int elementBytes() const { return bytesIn(type); }
    int offsetOf(const Shape& coordinates) const;
    // From the first element to just past the last.
    int span() const;
    size_t firstByte() const { return static_cast<size_t>(offset) * elementBytes(); }
    size_t spanBytes() const { return static_cast<size_t>(span()) * elementBytes(); }
    bool isDense() const;
    // Whether the last axis is made of whole, aligned vectors of `width` consecutive elements.
    bool holdsVectors(int width) const;
    bool holdsVectorsAlong(size_t axis, int width) const;
    // Keeps at most `size` elements along the axis. A dense operand stays dense.
    void crop(size_t axis, int size);
};

Operand denseOperand(const Shape& shape, int storage, ElementType type = ElementType::Float32);

struct Task : Application<Operand> {};

// What one kernel configuration computes: a task, or several independent ones of one operation.
struct Job {
    std::vector<Task> tasks;
    std::vector<std::string> layers;
    // In floats from the arena's start.
    int scratchOffset = 0;

    const Task& task() const { return tasks.front(); }
    template <typename Kind>
    const Kind* as() const {
        return task().as<Kind>();
    }
    // Makes every offset relative to the arena, given where each storage starts, in bytes.
    void locate(const std::vector<size_t>& storageStarts);

    template <typename Visitor>
    void changeEachOperand(const Visitor& change) {
        for (Task& each : tasks)
            for (std::vector<Operand>* operands : {&each.inputs, &each.outputs})
                for (Operand& operand : *operands)
                    change(operand);
    }

    template <typename Visitor>
    void forEachOperand(const Visitor& visit) const {
        for (const Task& each : tasks) {
            for (const Operand& input : each.inputs)
                visit(input, false);
            for (const Operand& output : each.outputs)
                visit(output, true);
        }
    }
};

// One line with all that decides a job's speed, and no weights. Tuning is stored under it, so it must not change.
// Epilogues and the side inputs that broadcast are left out, so tuning still holds when more comes to be fused.
std::string describe(const Job& job);

// Floating-point operations, counting a multiply-add as two.
double arithmeticOf(const Job& job);
double bytesMovedBy(const Job& job);

} // namespace cv::ocl4dnn_ext
