#include "weight_blocks.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int stepQuads = longestBlockStep / 4;

// Rows and columns. The rows are at most stepQuads, so that each of a slice's sums has a work-item to add it up.
constexpr std::pair<int, int> tileShapes[] = {{1, 8}, {2, 8}, {4, 8}, {2, 16}, {4, 16}, {4, 32}};

int sliceSizeOf(const Tiling& tiling) {
    return tiling.columns / 4 * stepQuads;
}

Workload workloadFor(const Products& products, const Tiling& tiling, int split) {
    Workload workload = workloadOf(products, tiling, split);
    workload.groupSize = sliceSizeOf(tiling) * split;
    workload.registers = 40 + 11 * tiling.rows;
    workload.localBytes = size_t{16} * (workload.groupSize * tiling.rows + sliceSizeOf(tiling));
    workload.perTurn = {60.0 + 30 * tiling.rows, 1.2,
                        64 + 16.0 * products[0].input.elementBytes() * tiling.rows / tiling.columns};
    workload.once = {100.0 + 40 * tiling.rows, 2};
    return workload;
}

std::vector<Configuration> offer(const Products& products, const DeviceTraits& traits) {
    const auto hasFewRows = [](const Product& each) { return each.rows <= mostThinRows; };
    if (traits.isCpu || products[0].computed || products[0].fusedDepthwise || !readsVectors(products, 4) ||
        !std::all_of(products.begin(), products.end(), hasFewRows))
        return {};
    std::vector<Configuration> offered;
    for (const auto& [rows, columns] : tileShapes) {
        const Tiling tiling{rows, columns, longestBlockStep};
        for (const int groupSize : {256, 512}) {
            const int split = groupSize / sliceSizeOf(tiling);
            if (const Workload workload = workloadFor(products, tiling, split); fitsOn(traits, workload))
                offered.push_back({{{"TILE_ROWS", rows}, {"TILE_COLUMNS", columns}, {"DEPTH_SPLIT", split}},
                                   estimateMicroseconds(workload, traits)});
        }
    }
    return offered;
}

Launch launch(const Products& products, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const Tiling tiling{tunables["TILE_ROWS"], tunables["TILE_COLUMNS"], longestBlockStep};
    const Workload workload = workloadFor(products, tiling, tunables["DEPTH_SPLIT"]);
    ProgramSource program{"product_thin", tunables};
    program.defines.add({{"VECTOR", 4},
                         {"BLOCK_COLUMNS", weightBlockColumns},
                         {"STEP_QUADS", stepQuads},
                         {"GROUP_SIZE", workload.groupSize}});
    return productLaunch(products, std::move(program), tiling, blockPacking()).chainable(workload.registers);
}

} // namespace

ProductKernel thinKernel() {
    return {"thin", offer, launch, false, true};
}

} // namespace cv::ocl4dnn_ext
