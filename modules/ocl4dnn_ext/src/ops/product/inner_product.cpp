#include "product.hpp"

namespace cv::ocl4dnn_ext {
namespace {

Tiling tilingOf(int rows, const Subgroups& subgroups) {
    return {rows, 4, subgroups.width};
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    constexpr int fewRows = 64;
    if (!isPlainConvolution(job) || !traits.subgroups || Product(job.task()).rows > fewRows)
        return {};
    std::vector<Proposal> proposals;
    for (const int rows : {1, 4}) {
        Workload workload = workloadOf(job, tilingOf(rows, traits.subgroups));
        workload.groupSize = traits.subgroups.width;
        workload.registers = 56 + 16 * rows;
        // Each of the eight steps in flight may also hold every row's offset and whether it lies in the padding.
        workload.mostRegisters = workload.registers + 16 * rows;
        workload.perTurn = {16.0 + 14 * rows, 0.3, 2 * (16.0 + 4 * rows)};
        workload.once = {80.0 + 80 * rows, 2};
        proposals.push_back({{{"ROWS", rows}}, estimateMicroseconds(workload, traits)});
    }
    return proposals;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    ProgramSource program{"inner_product", tunables};
    program.defines.add(definesFor(traits.subgroups)).add({{"VECTOR", 4}, {"GROUP_SIZE", traits.subgroups.width}});
    const Tiling tiling = tilingOf(tunables["ROWS"], traits.subgroups);
    return convolutionRecipe(job, std::move(program), tiling, panelPacking(tiling));
}

} // namespace

Family innerProductFamily() {
    return {"inner_product", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
