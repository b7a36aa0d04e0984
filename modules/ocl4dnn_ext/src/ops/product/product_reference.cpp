#include "product_epilogue.hpp"

namespace cv::ocl4dnn_ext {
namespace {

std::vector<Configuration> offer(const Products& /*products*/, const DeviceTraits& /*traits*/) {
    return {{{}, lastResort}};
}

Launch launch(const Products& products, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Tiling tiling{products[0].pooling ? 4 : 1, 1, 0, plainGroupSize(traits)};
    return productLaunch(products, {"product_reference", {{"VECTOR", 1}, {"GROUP_SIZE", tiling.tilesPerGroup}}}, tiling,
                         panelPacking(tiling));
}

} // namespace

ProductKernel referenceKernel() {
    return {"reference", offer, launch, true};
}

} // namespace cv::ocl4dnn_ext
