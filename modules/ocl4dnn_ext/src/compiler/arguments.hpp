// Fills in the argument blocks of arguments.h.
#pragma once

#include "family.hpp"

namespace cv::ocl4dnn_ext {

#include "arguments.h"

template <typename Element>
Bytes bytesOf(const Element* elements, size_t count) {
    const auto* first = reinterpret_cast<const unsigned char*>(elements);
    return {first, first + count * sizeof(Element)};
}

template <typename Block>
Bytes byValue(const Block& block) {
    return bytesOf(&block, 1);
}

// For tables so small that they can be their own key.
DeviceData tableOf(Bytes bytes);

DeviceData dataOf(const Weights& floats);

// A power of two that brings the largest weight near the top of a half's range, so that small ones keep their bits.
float scaleForHalves(const Weights& weights);

// `second` starts at first.bytes.
DeviceData joined(const DeviceData& first, const DeviceData& second);

Divisor divisorOf(int value);
ActivationArguments argumentsOf(const Activation& activation);
WindowLayout windowLayoutOf(const Window& window, const Operand& input, const Shape& output);
PixelLayout pixelLayoutOf(const Operand& image);
Blocks blocksOf(const Shape& output, int channels, int vector, int blockHeight, int blockWidth);

// The widest vector that is no wider than the device likes and that `fits`.
int widestVector(const DeviceTraits& traits, const std::function<bool(int width)>& fits);

// A work-group size for kernels whose work-items do not cooperate.
int plainGroupSize(const DeviceTraits& traits);

// Launches at least `workItems`, in work-groups of the program's GROUP_SIZE.
Launch launchOf(ProgramSource program, std::int64_t workItems, std::vector<Argument> arguments);

} // namespace cv::ocl4dnn_ext
