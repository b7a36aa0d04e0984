#include "window_layout.hpp"

namespace cv::ocl4dnn_ext {
namespace {

CodePaths pathsAlong(const std::string& name, const WindowAxis& axis, int input, int output) {
    return {{"taps along " + name, axis.size > 1},
            {"stride along " + name, axis.stride > 1},
            {"dilation along " + name, axis.dilation > 1},
            {"padding before " + name, axis.padding > 0},
            {"padding after " + name, axis.inputPosition(output - 1, axis.size - 1) >= input}};
}

} // namespace

WindowLayout windowLayoutOf(const Window& window, const Operand& input, const Shape& output) {
    WindowLayout layout{input.offset, input.strides[0], input.strides[1], input.strides[2], input.strides[3]};
    layout.inputHeight = input.shape[1];
    layout.inputWidth = input.shape[2];
    layout.height = window.y.size;
    layout.width = divisorOf(window.x.size);
    layout.taps = divisorOf(window.taps());
    layout.strideY = window.y.stride;
    layout.strideX = window.x.stride;
    layout.dilationY = window.y.dilation;
    layout.dilationX = window.x.dilation;
    layout.paddingY = window.y.padding;
    layout.paddingX = window.x.padding;
    layout.outputWidth = divisorOf(output[2]);
    layout.outputPixels = divisorOf(output[1] * output[2]);
    return layout;
}

CodePaths pathsOfWindow(const Window& window, const Shape& input, const Shape& output) {
    return pathsAlong("y", window.y, input[1], output[1]).add(pathsAlong("x", window.x, input[2], output[2]));
}

Blocks blocksOf(const Shape& output, int channels, int vector, int blockHeight, int blockWidth) {
    const int down = divideRoundingUp(output[1], blockHeight);
    const int across = divideRoundingUp(output[2], blockWidth);
    const int vectors = channels / vector;
    return {divisorOf(vectors), divisorOf(across), divisorOf(down), output[0] * down * across * vectors, output[1], 0};
}

CodePaths pathsOfBlocks(const Shape& output, int blockHeight, int blockWidth) {
    return {{"blocks along y", output[1] > blockHeight},
            {"blocks along x", output[2] > blockWidth},
            {"partial block along y", output[1] % blockHeight != 0},
            {"partial block along x", output[2] % blockWidth != 0}};
}

} // namespace cv::ocl4dnn_ext
