#include "convolution_kernels.hpp"

#include "ops/product/shared_sum.hpp"
#include "ops/registration.hpp"

namespace cv::ocl4dnn_ext {

Products productsOfConvolution(const Job& job) {
    Products products;
    for (const Task& task : job.tasks) {
        const Convolution& convolution = *task.as<Convolution>();
        Product& product = products.emplace_back(task.inputs[0], convolution.window, convolution.groups, task.outputs);
        product.finishingAs(task);
        product.weights = convolution.weights;
        product.bias = convolution.bias;
        product.fusedDepthwise = convolution.fusedDepthwise;
        product.pooling = convolution.pooling;
        product.rows *= product.pooling ? 4 : 1;
        if (convolution.weights.empty()) {
            Operand weights = task.inputs[1];
            const Shape shape{1, 1, weights.shape[0], product.taps, product.channels};
            weights.strides = reshapedStrides(weights.shape, weights.strides, shape).value();
            weights.shape = shape;
            product.computed = {weights};
        }
    }
    return products;
}

Registration convolutionRegistration() {
    const auto plain = [](const ProductKernel& kernel) { return familyOf("", kernel, productsOfConvolution); };
    // Elsewhere it is never the quickest way to multiply large matrices.
    ProductKernel freeBroadcasts = subgroupKernel();
    freeBroadcasts.offer = [](const Products& products, const DeviceTraits& traits) {
        return traits.unit.broadcastsAreFree ? subgroupKernel().offer(products, traits) : std::vector<Configuration>();
    };
    // Beside warpgroups these never win, and ranking them would slow each new input size.
    const auto withoutWarpgroups = [](ProductKernel kernel) {
        kernel.offer = [offer = kernel.offer](const Products& products, const DeviceTraits& traits) {
            return traits.hasWarpgroups ? std::vector<Configuration>() : offer(products, traits);
        };
        return kernel;
    };
    return {&Convolution::definition(),
            {plain(matrixKernel()), plain(warpgroupKernel()), plain(tiledKernel()),
             plain(withoutWarpgroups(streamedKernel())), plain(withoutWarpgroups(thinKernel())), plain(directKernel()),
             plain(subgroupKernel()), plain(innerProductKernel()),
             sharedSumFamily(warpgroupKernel(), productsOfConvolution, {2, 3, 4, 5, 6, 8, 12, 16}),
             sharedSumFamily(withoutWarpgroups(tiledKernel()), productsOfConvolution, {4, 8}),
             winogradFamily(matrixKernel()), winogradFamily(warpgroupKernel()), winogradFamily(tiledKernel()),
             winogradFamily(directKernel()), winogradFamily(freeBroadcasts), depthwiseFamily(),
             plain(referenceKernel())}};
}

} // namespace cv::ocl4dnn_ext
