// The 36 products of winograd.h are a 1x1 convolution with 36 groups, which another family computes.
#include "ops/product/product.hpp"

#include "winograd.h"

#include <array>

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
std::vector<float> transformed(const std::vector<float>& weights) {
    const WeightTransform g = weightTransform();
    const size_t filters = weights.size() / 9;
    std::vector<float> result(filters * WINOGRAD_POINTS);
    for (size_t y = 0; y < WINOGRAD_PATCH; ++y) {
        for (size_t filter = 0; filter < filters; ++filter) {
            const float* taps = &weights[9 * filter];
            std::array<double, 3> line{};
            for (size_t x = 0; x < 3; ++x)
                line[x] = g[y][0] * taps[x] + g[y][1] * taps[3 + x] + g[y][2] * taps[6 + x];
            for (size_t x = 0; x < WINOGRAD_PATCH; ++x)
                result[(y * WINOGRAD_PATCH + x) * filters + filter] =
                    static_cast<float>(g[x][0] * line[0] + g[x][1] * line[1] + g[x][2] * line[2]);
        }
    }
    return result;
}

int blockCount(const Job& job) {
    return blocksOf(job.task().outputs[0].shape, 1, 1, WINOGRAD_BLOCK, WINOGRAD_BLOCK).count;
}

size_t scratchBytesOf(const Job& job) {
    const Product product(job.task());
    return sizeof(float) * blockCount(job) * WINOGRAD_POINTS * (product.channels + product.columns);
}

bool supports(const Job& job, const DeviceTraits& traits) {
    if (!job.as<Convolution>() || job.tasks.size() > 1)
        return false;
    const Product product(job.task());
    const auto isPlain = [](const WindowAxis& axis) {
        return axis.size == 3 && axis.stride == 1 && axis.dilation == 1;
    };
    // With fewer channels, the transforms' traffic costs more than the multiplications that they save.
    constexpr std::int64_t fewestFilters = 64 * 128;
    return isPlain(product.convolution.window.y) && isPlain(product.convolution.window.x) && product.groups == 1 &&
           std::int64_t{product.channels} * product.columns >= fewestFilters && readsVectors(job, traits.vectorWidth) &&
           product.columns % traits.vectorWidth == 0 && scratchBytesOf(job) < (size_t{2} << 30);
}

Job productsOf(const Job& job) {
    const Product product(job.task());
    Convolution products;
    products.groups = WINOGRAD_POINTS;
    products.bias.resize(static_cast<size_t>(WINOGRAD_POINTS) * product.columns);
    const Weights& weights = product.convolution.weights;
    products.weights = Weights("winograd " + weights.digest(), [weights] { return transformed(weights.values()); });
    Operand patches = denseOperand({1, 1, blockCount(job), WINOGRAD_POINTS * product.channels}, 0);
    Operand sums = denseOperand({1, 1, blockCount(job), WINOGRAD_POINTS * product.columns}, 0);
    patches.offset = job.scratchOffset;
    sums.offset = patches.offset + patches.span();
    return {{{std::move(products), {patches}, {sums}}}};
}

// A patch fills 36 vectors of registers, so GPUs take narrow ones.
int transformVector(const DeviceTraits& traits) {
    return traits.isCpu ? traits.vectorWidth : 2;
}

double transformMicroseconds(const Job& job, int channels, const DeviceTraits& traits) {
    const int vector = transformVector(traits);
    Workload workload;
    workload.groupSize = plainGroupSize(traits);
    workload.workGroups = std::ceil(1.0 * blockCount(job) * channels / vector / workload.groupSize);
    workload.registers = 24 + WINOGRAD_POINTS * vector;
    workload.once = {350.0 + 150 * (traits.isCpu ? 2 : vector), 16,
                     (traits.isCpu ? 8.0 : 10.0) * vector * (WINOGRAD_POINTS + 16)};
    return estimateMicroseconds(workload, traits);
}

Recipe recipe(const Family& products, const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Product product(task);
    const Shape& output = task.outputs[0].shape;
    const Job inner = productsOf(job);
    const int vector = transformVector(traits);
    const Defines common{{"VECTOR", vector}, {"GROUP_SIZE", plainGroupSize(traits)}};

    Blocks patches = blocksOf(output, product.channels, vector, WINOGRAD_BLOCK, WINOGRAD_BLOCK);
    patches.scratchOffset = inner.task().inputs[0].offset;
    Blocks sums = blocksOf(output, product.columns, vector, WINOGRAD_BLOCK, WINOGRAD_BLOCK);
    sums.scratchOffset = inner.task().outputs[0].offset;
    const WindowLayout sampler = windowLayoutOf(product.convolution.window, product.input, output);

    return {{launchOf({"winograd_input", Defines{{"INPUT_HALF", product.input.isHalf}}.add(common)}, patches.count,
                      {Arena(), Arena(), byValue(sampler), byValue(patches)}),
             products.recipe(inner, tunables, traits).launches.front(),
             launchOf({"winograd_output", epilogueDefines(job, vector).add(common)}, sums.count,
                      {Arena(), Arena(), biasesOf(job), byValue(epilogueOf(task)), byValue(sums), byValue(output[2])})},
            scratchBytesOf(job)};
}

std::vector<Proposal> propose(const Family& products, const Job& job, const DeviceTraits& traits) {
    if (!supports(job, traits))
        return {};
    const Product product(job.task());
    const double transforms =
        transformMicroseconds(job, product.channels, traits) + transformMicroseconds(job, product.columns, traits);
    std::vector<Proposal> proposals = products.propose(productsOf(job), traits);
    for (Proposal& proposal : proposals)
        proposal.microseconds += transforms;
    return proposals;
}

} // namespace

Family winogradFamily(Family products) {
    return familyAround("winograd", std::move(products), propose, recipe);
}

} // namespace cv::ocl4dnn_ext
