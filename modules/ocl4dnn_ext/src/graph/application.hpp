#pragma once

#include "expression.hpp"
#include "operation.hpp"

namespace cv::ocl4dnn_ext {

// An operation applied to tensors: numbered ones in a graph's Node, and places in memory in a Task.
template <typename TensorHandle>
struct Application {
    Operation operation;
    std::vector<TensorHandle> inputs; // the operation's own, and then the epilogue's side inputs
    std::vector<TensorHandle> outputs;
    std::vector<std::string> layers; // the model's layers that it stands for
    // Turns each result into the element that is stored. Its input 0 is that result, and the others are the side
    // inputs. Those have the output's rank, and broadcast along their axes of size 1.
    Expression epilogue;

    template <typename Kind>
    Kind* as() {
        return operation.as<Kind>();
    }
    template <typename Kind>
    const Kind* as() const {
        return operation.as<Kind>();
    }
    const Definition& definition() const { return operation.definition(); }

    size_t ownInputCount() const { return inputs.size() + 1 - epilogue.inputCount(); }
    std::vector<TensorHandle> sideInputs() const { return {inputs.begin() + ownInputCount(), inputs.end()}; }
    Use useOf(size_t input) const {
        return input == 0 ? Use::FirstInput : input < ownInputCount() ? Use::OtherInput : Use::SideInput;
    }
};

} // namespace cv::ocl4dnn_ext
