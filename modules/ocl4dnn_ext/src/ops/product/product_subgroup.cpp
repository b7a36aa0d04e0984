#include "product_epilogue.hpp"

namespace cv::ocl4dnn_ext {
namespace {

Tiling tilingOf(const Defines& tunables, const Subgroups& subgroups) {
    return {tunables["ROWS"], tunables["LANE_COLUMNS"] * subgroups.width, subgroups.width};
}

double estimate(const Products& products, const Defines& tunables, const DeviceTraits& traits) {
    const int rows = tunables["ROWS"];
    const int columns = tunables["LANE_COLUMNS"];
    const int width = traits.subgroups.width;
    Workload workload = workloadOf(products, tilingOf(tunables, traits.subgroups));
    workload.groupSize = width;
    workload.registers = 24 + rows * (columns + 4);
    const double bytes = 4.0 * (rows + width * columns);
    if (traits.unit.broadcastsAreFree) {
        // Counted in the Gen9 compiler's output.
        workload.perTurn = {width * rows * columns + 12.0 * rows + 8 * columns + 20, 2, bytes};
        workload.registers = 16 + rows * (columns + 2);
    } else {
        workload.perTurn = {width * (rows * columns + 4.0 * rows + 3 * columns) + 10 * rows, 1 + width / 4.0, bytes};
    }
    workload.once = {20.0 * rows * (1 + columns), 2, 4.0 * rows * columns};
    return estimateMicroseconds(workload, traits);
}

std::vector<Configuration> offer(const Products& products, const DeviceTraits& traits) {
    if (products[0].fusedDepthwise || products[0].computed || !traits.subgroups)
        return {};
    std::vector<Configuration> offered;
    for (const auto& [rows, columns] : {std::pair(8, 4), {8, 2}, {8, 1}, {4, 2}, {4, 1}}) {
        // Sixteen lanes leave each of Intel's work-items 64 registers.
        if (traits.unit.broadcastsAreFree && rows * columns > 16)
            continue;
        const Defines tunables{{"ROWS", rows}, {"LANE_COLUMNS", columns}};
        offered.push_back({tunables, estimate(products, tunables, traits)});
    }
    return offered;
}

Launch launch(const Products& products, const Defines& tunables, const DeviceTraits& traits) {
    ProgramSource program{"product_subgroup", tunables};
    program.defines.add(definesFor(traits.subgroups)).add({{"VECTOR", 1}, {"GROUP_SIZE", traits.subgroups.width}});
    const Tiling tiling = tilingOf(tunables, traits.subgroups);
    return productLaunch(products, std::move(program), tiling, panelPacking(tiling));
}

} // namespace

ProductKernel subgroupKernel() {
    return {"subgroup", offer, launch};
}

} // namespace cv::ocl4dnn_ext
