#include "product_epilogue.hpp"

namespace cv::ocl4dnn_ext {
namespace {

Tiling tilingOf(int rows, const Subgroups& subgroups) {
    return {rows, 4, subgroups.width};
}

int registersFor(int rows) {
    return 56 + 16 * rows;
}

std::vector<Configuration> offer(const Products& products, const DeviceTraits& traits) {
    constexpr int fewRows = 64;
    if (products[0].fusedDepthwise || !traits.subgroups || products[0].rows > fewRows)
        return {};
    std::vector<Configuration> offered;
    for (const int rows : {1, 4}) {
        Workload workload = workloadOf(products, tilingOf(rows, traits.subgroups));
        workload.groupSize = traits.subgroups.width;
        workload.registers = registersFor(rows);
        // Each of the eight steps in flight may also hold every row's offset and whether it lies in the padding.
        workload.mostRegisters = workload.registers + 16 * rows;
        workload.perTurn = {16.0 + 14 * rows, 0.3, 2 * (16.0 + 4 * rows)};
        workload.once = {80.0 + 80 * rows, 2};
        offered.push_back({{{"ROWS", rows}}, estimateMicroseconds(workload, traits)});
    }
    return offered;
}

Launch launch(const Products& products, const Defines& tunables, const DeviceTraits& traits) {
    ProgramSource program{"inner_product", tunables};
    program.defines.add(definesFor(traits.subgroups)).add({{"VECTOR", 4}, {"GROUP_SIZE", traits.subgroups.width}});
    const Tiling tiling = tilingOf(tunables["ROWS"], traits.subgroups);
    return productLaunch(products, std::move(program), tiling, panelPacking(tiling))
        .chainable(registersFor(tunables["ROWS"]));
}

} // namespace

ProductKernel innerProductKernel() {
    return {"inner_product", offer, launch};
}

} // namespace cv::ocl4dnn_ext
