#include "product.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

struct TileShape {
    int rows, columns, threadRows, threadColumns;

    int threads() const { return rows / threadRows * (columns / threadColumns); }
};

constexpr TileShape tileShapes[] = {
    {128, 64, 8, 4}, {128, 32, 8, 4}, {64, 64, 8, 4}, {32, 64, 8, 4}, {32, 32, 8, 4}, {64, 64, 4, 4}, {64, 32, 4, 4},
    {32, 64, 4, 4},  {32, 32, 4, 4},  {64, 16, 4, 4}, {16, 32, 4, 4}, {16, 16, 2, 4}, {8, 16, 1, 4},
};

Workload workloadFor(const Job& job, const TileShape& shape, int step, int split, const ComputeUnit& unit) {
    Workload workload = workloadOf(job, {shape.rows, shape.columns, step}, split);
    const int threads = shape.threads();
    const int sums = shape.threadRows * shape.threadColumns;
    const int inputFetches = divideRoundingUp(shape.rows * step / 4, threads);
    const int weightFetches = divideRoundingUp(shape.columns * step / 4, threads);
    const size_t stageBytes = size_t{4} * (shape.rows * (step + 4) + shape.columns * step);
    const size_t sumBytes = split > 1 ? size_t{4} * shape.rows * shape.columns : 0;
    workload.groupSize = threads * split;
    workload.registers = 28 + sums + 4 * shape.threadColumns + 7 * inputFetches + 4 * weightFetches;
    workload.localBytes = split * std::max(stageBytes, sumBytes);

    const int taps = fusedDepthwiseTaps(job);
    if (taps > 0)
        workload.registers += 16 * inputFetches;
    workload.mostRegisters = workload.registers + epilogueRegisters(job, sums);

    const double localReads = step / 4.0 * (shape.threadRows + shape.threadColumns);
    const double fetching = inputFetches * ((readsVectors(job, 4) ? 50 : 70) + 50.0 * taps) + 27 * weightFetches;
    const double inputBytes = job.task().inputs[0].elementBytes();
    const double pixelCost = Product(job.task()).taps > 1 ? 0.55 : 1;
    workload.perTurn = {sums * step + unit.localReadInstructions * localReads + fetching + 89, taps > 0 ? 4.2 : 0.55,
                        step * (pixelCost * shape.rows * inputBytes + shape.columns * 4) / threads +
                            (taps > 0 ? 8 * inputBytes * inputFetches : 0)};
    const double storing = 22.0 * sums * (writesVectors(job, 4) ? 1 : 1.43) / split;
    workload.once = {113 + 21 * inputFetches + storing + (split > 1 ? 9.3 * sums : 0), 1.88,
                     1.3 * job.task().outputs[0].elementBytes() * sums / split};
    return workload;
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    if (!job.as<Convolution>())
        return {};
    // A CPU copies through local memory for nothing, and saves every work-item's registers at each barrier.
    const double handicap = traits.isCpu ? 10 : 1;
    constexpr int registerBudget = 190;
    std::vector<Proposal> proposals;
    for (const TileShape& shape : tileShapes) {
        for (const int step : {8, 16, 32}) {
            for (const int split : {1, 2, 4, 8, 16}) {
                const Workload workload = workloadFor(job, shape, step, split, traits.unit);
                if (fitsOn(traits, workload) && workload.registers <= registerBudget)
                    proposals.push_back({{{"TILE_ROWS", shape.rows},
                                          {"TILE_COLUMNS", shape.columns},
                                          {"THREAD_ROWS", shape.threadRows},
                                          {"THREAD_COLUMNS", shape.threadColumns},
                                          {"DEPTH_STEP", step},
                                          {"DEPTH_SPLIT", split}},
                                         handicap * estimateMicroseconds(workload, traits)});
                if (workload.mostTurns == 1)
                    break;
            }
        }
    }
    return proposals;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const TileShape shape{tunables["TILE_ROWS"], tunables["TILE_COLUMNS"], tunables["THREAD_ROWS"],
                          tunables["THREAD_COLUMNS"]};
    ProgramSource program{"product_tiled", tunables};
    program.defines.add({{"VECTOR", 4},
                         {"GROUP_SIZE", shape.threads() * tunables["DEPTH_SPLIT"]},
                         {"WHOLE_INPUT_VECTORS", readsVectors(job, 4)}});
    const Tiling tiling{shape.rows, shape.columns, tunables["DEPTH_STEP"]};
    return convolutionRecipe(job, std::move(program), tiling, panelPacking(tiling));
}

} // namespace

Family tiledFamily() {
    return {"tiled", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
