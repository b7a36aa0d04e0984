// The host side of elements.h.
#pragma once

#include "expression_code.hpp"

namespace cv::ocl4dnn_ext {

// A task's output and side inputs along as few axes as they allow.
class Elements {
public:
    // The kernel numbers its results as the output's shape does.
    static Elements inOrder(const Task& task) { return {task, false}; }
    // For an Elementwise, which may walk the output as it lies. Its first input then follows the same axes.
    static Elements asStored(const Task& task) { return {task, true}; }

    // Whether a kernel has room for the axes. Nothing below may be asked otherwise.
    bool fit() const { return sizes_.size() <= MOST_AXES; }
    bool holdVectors(int width) const;
    const StridedTensor& firstInput() const { return firstInput_; }

    Defines defines(int vector) const;
    ElementArguments arguments(int vector) const;
    CodePaths codePaths() const;

private:
    Elements(const Task& task, bool followsMemory);

    Expression epilogue_;
    Shape sizes_; // the innermost first
    StridedTensor output_;
    StridedTensor firstInput_;
    std::vector<StridedTensor> sides_;
    int fewestAxes_;
};

} // namespace cv::ocl4dnn_ext
