// The 36 products of winograd.h are a 1x1 convolution with 36 groups, which the core computes.
#include "convolution_kernels.hpp"

#include "common/crew.hpp"
#include "winograd.h"

#include <array>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

using WeightTransform = std::array<std::array<double, 3>, WINOGRAD_PATCH>;

// Row p evaluates a filter at point p, over the product of p's distances to the other finite points.
WeightTransform weightTransform() {
    const std::array<double, WINOGRAD_PATCH - 1> points{0, WINOGRAD_NEAR, -WINOGRAD_NEAR, WINOGRAD_FAR, -WINOGRAD_FAR};
    WeightTransform transform{};
    for (size_t row = 0; row < points.size(); ++row) {
        double distances = 1;
        for (size_t other = 0; other < points.size(); ++other)
            distances *= other == row ? 1 : points[row] - points[other];
        transform[row] = {1 / distances, points[row] / distances, points[row] * points[row] / distances};
    }
    transform.back() = {0, 0, 1};
    return transform;
}

// [column][channel][3][3] to [point][column][channel]
std::vector<float> transformed(Floats weights) {
    const WeightTransform g = weightTransform();
    const size_t filters = weights.size() / 9;
    std::vector<float> result(filters * WINOGRAD_POINTS);
    forEachPiece(WINOGRAD_PATCH, filters * WINOGRAD_PATCH, [&](size_t y) {
        for (size_t filter = 0; filter < filters; ++filter) {
            const float* taps = &weights[9 * filter];
            std::array<double, 3> line{};
            for (size_t x = 0; x < 3; ++x)
                line[x] = g[y][0] * taps[x] + g[y][1] * taps[3 + x] + g[y][2] * taps[6 + x];
            for (size_t x = 0; x < WINOGRAD_PATCH; ++x)
                result[(y * WINOGRAD_PATCH + x) * filters + filter] =
                    static_cast<float>(g[x][0] * line[0] + g[x][1] * line[1] + g[x][2] * line[2]);
        }
    });
    return result;
}

int blockCount(const Product& convolution) {
    return blocksOf(convolution.convolvedShape(), 1, 1, WINOGRAD_BLOCK, WINOGRAD_BLOCK).count;
}

size_t scratchBytesOf(const Product& convolution) {
    return sizeof(float) * blockCount(convolution) * WINOGRAD_POINTS * (convolution.channels + convolution.columns);
}

bool supports(const Products& convolutions, const DeviceTraits& traits) {
    const Product& first = convolutions[0];
    const auto isPlain = [](const WindowAxis& axis) {
        return axis.size == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    // With fewer channels, the transforms' traffic costs more than the multiplications that they save.
    constexpr std::int64_t fewestFilters = 64 * 128;
    return convolutions.size() == 1 && !first.computed && isPlain(first.window.y) && isPlain(first.window.x) &&
           first.groups == 1 && std::int64_t{first.channels} * first.columns >= fewestFilters &&
           readsVectors(convolutions, traits.vectorWidth) && first.columns % traits.vectorWidth == 0 &&
           scratchBytesOf(first) < (size_t{2} << 30);
}

Product transformedProduct(const Product& convolution, int scratchOffset) {
    Operand patches = denseOperand({1, 1, blockCount(convolution), WINOGRAD_POINTS * convolution.channels}, 0);
    Operand sums = denseOperand({1, 1, blockCount(convolution), WINOGRAD_POINTS * convolution.columns}, 0);
    patches.offset = scratchOffset;
    sums.offset = patches.offset + patches.span();
    Product product(patches, {}, WINOGRAD_POINTS, {sums});
    const Weights& weights = convolution.weights;
    product.weights = weights.derived("winograd", weights.size() / 9 * WINOGRAD_POINTS,
                                      [weights] { return transformed(weights.values()); });
    return product;
}

// A patch fills 36 vectors of registers, so GPUs take narrow ones.
int transformVector(const DeviceTraits& traits) {
    return traits.isCpu ? traits.vectorWidth : 2;
}

double transformMicroseconds(const Product& convolution, int channels, const DeviceTraits& traits) {
    const int vector = transformVector(traits);
    Workload workload;
    workload.groupSize = plainGroupSize(traits);
    workload.workGroups = std::ceil(1.0 * blockCount(convolution) * channels / vector / workload.groupSize);
    workload.registers = 24 + WINOGRAD_POINTS * vector;
    workload.once = {350.0 + 150 * (traits.isCpu ? 2 : vector), 16,
                     (traits.isCpu ? 8.0 : 10.0) * vector * (WINOGRAD_POINTS + 16)};
    return estimateMicroseconds(workload, traits);
}

Recipe recipe(const ProductKernel& kernel, const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Products convolutions = productsOfConvolution(job);
    const Product& convolution = convolutions[0];
    const Shape output = convolution.convolvedShape();
    const Product inner = transformedProduct(convolution, job.scratchOffset);
    const int vector = transformVector(traits);
    const Defines common{{"VECTOR", vector}, {"GROUP_SIZE", plainGroupSize(traits)}};

    Blocks patches = blocksOf(output, convolution.channels, vector, WINOGRAD_BLOCK, WINOGRAD_BLOCK);
    patches.scratchOffset = inner.input.offset;
    Blocks sums = blocksOf(output, convolution.columns, vector, WINOGRAD_BLOCK, WINOGRAD_BLOCK);
    sums.scratchOffset = inner.outputs[0].offset;
    const WindowLayout window = windowLayoutOf(convolution.window, convolution.input, output);

    return {{launchOf({"winograd_input", Defines{{"INPUT_HALF", convolution.input.isHalf()}}.add(common)},
                      patches.count, {Arena(), Arena(), byValue(window), byValue(patches)},
                      pathsOfWindow(convolution.window, convolution.input.shape, output)),
             kernel.launch({inner}, tunables, traits),
             launchOf({"winograd_output", epilogueDefines(convolutions, vector).add(common)}, sums.count,
                      {Arena(), Arena(), biasesOf(convolutions), byValue(epilogueOf(convolutions)), byValue(sums),
                       byValue(output[2])},
                      pathsOfBlocks(output, WINOGRAD_BLOCK, WINOGRAD_BLOCK).add(pathsOfEpilogue(convolution)))},
            scratchBytesOf(convolution)};
}

std::vector<Configuration> offer(const ProductKernel& kernel, const Job& job, const DeviceTraits& traits) {
    const Products convolutions = productsOfConvolution(job);
    if (!supports(convolutions, traits))
        return {};
    const Product& convolution = convolutions[0];
    const double transforms = transformMicroseconds(convolution, convolution.channels, traits) +
                              transformMicroseconds(convolution, convolution.columns, traits);
    std::vector<Configuration> offered = kernel.offer({transformedProduct(convolution, 0)}, traits);
    for (Configuration& each : offered)
        each.microseconds += transforms;
    return offered;
}

} // namespace

Family winogradFamily(const ProductKernel& kernel) {
    return familyAround("winograd_", kernel, offer, recipe);
}

} // namespace cv::ocl4dnn_ext
