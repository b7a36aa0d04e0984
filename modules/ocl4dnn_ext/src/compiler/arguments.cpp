#include "arguments.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

DeviceData tableOf(Bytes bytes) {
    std::string key = "table " + std::string(bytes.begin(), bytes.end());
    const size_t size = bytes.size();
    return {std::move(key), size, [contents = std::move(bytes)] { return contents; }};
}

DeviceData dataOf(const Weights& floats) {
    return {"floats " + floats.digest(), floats.values().size() * sizeof(float),
            [floats] { return bytesOf(floats.values().data(), floats.values().size()); }};
}

float scaleForHalves(const Weights& weights) {
    int exponent = 0;
    std::frexp(weights.largest(), &exponent);
    return std::ldexp(1.0F, std::min(14 - exponent, 100));
}

DeviceData joined(const DeviceData& first, const DeviceData& second) {
    return {first.key + " + " + second.key, first.bytes + second.bytes,
            [head = first.contents, tail = second.contents] {
                Bytes bytes = head();
                const Bytes more = tail();
                bytes.insert(bytes.end(), more.begin(), more.end());
                return bytes;
            }};
}

// Granlund and Montgomery's method, with the multiplier's top bit left implicit.
Divisor divisorOf(int value) {
    int shift = 0;
    while ((std::int64_t{1} << shift) < value)
        ++shift;
    const std::uint64_t excess = (std::uint64_t{1} << shift) - value;
    return {value, static_cast<unsigned>((excess << 32) / value + 1), shift};
}

ActivationArguments argumentsOf(const Activation& activation) {
    return {activation.a, activation.b, activation.c};
}

WindowLayout windowLayoutOf(const Window& window, const Operand& input, const Shape& output) {
    WindowLayout sampler{};
    sampler.offset = input.offset;
    sampler.imageStride = input.strides[0];
    sampler.yStride = input.strides[1];
    sampler.xStride = input.strides[2];
    sampler.channelStride = input.strides[3];
    sampler.inputHeight = input.shape[1];
    sampler.inputWidth = input.shape[2];
    sampler.height = window.y.size;
    sampler.width = divisorOf(window.x.size);
    sampler.taps = divisorOf(window.taps());
    sampler.strideY = window.y.stride;
    sampler.strideX = window.x.stride;
    sampler.dilationY = window.y.dilation;
    sampler.dilationX = window.x.dilation;
    sampler.paddingY = window.y.padding;
    sampler.paddingX = window.x.padding;
    sampler.outputWidth = divisorOf(output[2]);
    sampler.outputPixels = divisorOf(output[1] * output[2]);
    return sampler;
}

PixelLayout pixelLayoutOf(const Operand& image) {
    return {image.offset, image.strides[0], image.strides[image.shape[2] > 1 ? 2 : 1]};
}

Blocks blocksOf(const Shape& output, int channels, int vector, int blockHeight, int blockWidth) {
    const int down = divideRoundingUp(output[1], blockHeight);
    const int across = divideRoundingUp(output[2], blockWidth);
    const int vectors = channels / vector;
    return {divisorOf(vectors), divisorOf(across), divisorOf(down), output[0] * down * across * vectors, output[1], 0};
}

int widestVector(const DeviceTraits& traits, const std::function<bool(int width)>& fits) {
    // Two lanes gain too little to be worth one more program.
    for (int width = traits.vectorWidth; width >= 4; width /= 2)
        if (fits(width))
            return width;
    return 1;
}

int plainGroupSize(const DeviceTraits& traits) {
    return std::min(traits.isCpu ? 16 : 128, traits.largestGroup);
}

Launch launchOf(ProgramSource program, std::int64_t workItems, std::vector<Argument> arguments) {
    const auto workGroups = divideRoundingUp<std::int64_t>(workItems, program.defines["GROUP_SIZE"]);
    return {std::move(program), workGroups, std::move(arguments)};
}

} // namespace cv::ocl4dnn_ext
