#include "shared_sum.hpp"

#include "product_epilogue.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int quad = 4;

int depthOf(const Product& product) {
    return product.channels * product.taps;
}

int longestDepthOf(const Products& products) {
    int longest = 0;
    for (const Product& product : products)
        longest = std::max(longest, depthOf(product));
    return longest;
}

// The products that leave their shares in scratch, and those that stand for adding them up.
struct TwoPasses {
    TwoPasses(const Products& products, int shares, int scratchOffset) {
        const int shareDepth = divideRoundingUp(longestDepthOf(products), shares);
        for (const Product& whole : products) {
            const Shape& shape = whole.outputs[0].shape;
            const int columns = whole.groups * whole.columns;
            const int count = divideRoundingUp(depthOf(whole), shareDepth);
            Operand all = denseOperand({1, count, whole.rows, roundUp(columns, quad)}, 0);
            Operand images = denseOperand({count * shape[0], shape[1], shape[2], all.shape[3]}, 0);
            all.offset = images.offset = scratchOffset + static_cast<int>(scratchFloats);
            scratchFloats += all.span();

            Product& partial = multiplying.emplace_back(whole);
            partial.outputs = {images};
            partial.epilogue = {};
            partial.sides.clear();
            partial.shares = count;
            Product& total = adding.emplace_back(all, Window(), 1, whole.outputs);
            total.epilogue = whole.epilogue;
            total.sides = whole.sides;
        }
    }

    Products multiplying, adding;
    size_t scratchFloats = 0;
};

Tiling addingTiling(const DeviceTraits& traits) {
    return {1, quad, 0, plainGroupSize(traits)};
}

double addingMicroseconds(const TwoPasses& passes, const DeviceTraits& traits) {
    return estimateStreaming(2.0 * sizeof(float) * static_cast<double>(passes.scratchFloats), traits) +
           queueingMicroseconds(traits);
}

bool mayGain(const Products& products, const DeviceTraits& traits) {
    constexpr double largeTile = 128 * 128;
    constexpr int shortestDepth = 1024;
    double outputs = 0;
    for (const Product& product : products)
        outputs += 1.0 * product.rows * product.groups * product.columns;
    return !traits.isCpu && !products[0].computed && !products[0].fusedDepthwise && !products[0].pooling &&
           longestDepthOf(products) >= shortestDepth && 2 * outputs <= largeTile * traits.computeUnits;
}

std::vector<Configuration> offer(const ProductKernel& kernel, const Products& products, const Shape& shareCounts,
                                 const DeviceTraits& traits) {
    std::vector<Configuration> offered;
    if (!mayGain(products, traits))
        return offered;
    for (const int shares : shareCounts) {
        const TwoPasses passes(products, shares, 0);
        const double adding = addingMicroseconds(passes, traits);
        for (const Configuration& each : kernel.offer(passes.multiplying, traits))
            offered.push_back({Defines{{"SHARES", shares}}.add(each.tunables), each.microseconds + adding});
        if (offered.empty())
            break;
    }
    return offered;
}

Recipe recipe(const ProductKernel& kernel, const Products& products, const Defines& tunables, int scratchOffset,
              const DeviceTraits& traits) {
    const TwoPasses passes(products, tunables["SHARES"], scratchOffset);
    const Tiling tiling = addingTiling(traits);
    const Packing noWeights{"none", [](const Product&) { return size_t{0}; }, [](const Product&, unsigned char*) {}};
    return {{kernel.launch(passes.multiplying, tunables.without("SHARES"), traits),
             productLaunch(passes.adding, {"add_shares", {{"VECTOR", quad}, {"GROUP_SIZE", tiling.tilesPerGroup}}},
                           tiling, noWeights)
                 .chainable()},
            sizeof(float) * passes.scratchFloats};
}

} // namespace

Family sharedSumFamily(const ProductKernel& kernel, Products (*productsOf)(const Job&), const Shape& shareCounts) {
    return {
        "shared_" + kernel.name,
        [=](const Job& job, const DeviceTraits& traits) { return offer(kernel, productsOf(job), shareCounts, traits); },
        [=](const Job& job, const Defines& tunables, const DeviceTraits& traits) {
            return recipe(kernel, productsOf(job), tunables, job.scratchOffset, traits);
        },
        kernel.version, kernel.hasOneLayout};
}

} // namespace cv::ocl4dnn_ext
