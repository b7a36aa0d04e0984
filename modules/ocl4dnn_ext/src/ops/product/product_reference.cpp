#include "product.hpp"

namespace cv::ocl4dnn_ext {
namespace {

std::vector<Proposal> propose(const Job& job, const DeviceTraits& /*traits*/) {
    if (!job.as<Convolution>())
        return {};
    return {{{}, lastResort}};
}

Recipe recipe(const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Tiling tiling{1, 1, 0, plainGroupSize(traits)};
    return convolutionRecipe(job, {"product_reference", {{"VECTOR", 1}, {"GROUP_SIZE", tiling.tilesPerGroup}}}, tiling,
                             panelPacking(tiling));
}

} // namespace

Family referenceConvolutionFamily() {
    return {"reference", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
