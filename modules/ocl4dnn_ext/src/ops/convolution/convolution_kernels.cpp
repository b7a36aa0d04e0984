#include "convolution_kernels.hpp"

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
    return {&Convolution::definition(),
            {plain(matrixKernel()), plain(warpgroupKernel()), plain(tiledKernel()), plain(directKernel()),
             plain(subgroupKernel()), plain(innerProductKernel()), winogradFamily(matrixKernel()),
             winogradFamily(warpgroupKernel()), winogradFamily(tiledKernel()), winogradFamily(directKernel()),
             winogradFamily(freeBroadcasts), depthwiseFamily(), plain(referenceKernel())}};
}

} // namespace cv::ocl4dnn_ext
