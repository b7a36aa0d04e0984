#include "product_epilogue.hpp"
#include "weight_blocks.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

struct TileShape {
    int rows, columns, threadRows, threadColumns;

    int threads() const { return rows / threadRows * (columns / threadColumns); }
};

// Those of six rows let a small layer fill the device more evenly. The widest repeats a fused depthwise layer least.
constexpr TileShape tileShapes[] = {
    {128, 64, 8, 4}, {128, 32, 8, 4}, {64, 64, 8, 4}, {32, 64, 8, 4}, {32, 32, 8, 4},  {64, 64, 4, 4},
    {64, 32, 4, 4},  {32, 64, 4, 4},  {32, 32, 4, 4}, {64, 16, 4, 4}, {16, 32, 4, 4},  {16, 16, 2, 4},
    {8, 16, 1, 4},   {48, 64, 6, 4},  {48, 32, 6, 4}, {24, 64, 6, 4}, {12, 128, 6, 4}, {16, 64, 4, 4},
};

// With a step for each tap, a first layer would mostly multiply zeros.
std::optional<Products> gathered(const Products& products) {
    const Product& first = products[0];
    return first.channels < fewChannels && first.taps > 1 ? inQuads(products) : std::nullopt;
}

Workload workloadFor(const Products& products, const TileShape& shape, int step, int split, const ComputeUnit& unit) {
    Workload workload = workloadOf(products, {shape.rows, shape.columns, step}, split);
    const int threads = shape.threads();
    const int sums = shape.threadRows * shape.threadColumns;
    const int inputFetches = divideRoundingUp(shape.rows * step / 4, threads);
    const int weightFetches = divideRoundingUp(shape.columns * step / 4, threads);
    const size_t stageBytes = size_t{4} * (shape.rows * (step + 4) + shape.columns * step);
    const size_t sumBytes = split > 1 ? size_t{4} * shape.rows * shape.columns : 0;
    workload.groupSize = threads * split;
    workload.registers = 28 + sums + 4 * shape.threadColumns + 7 * inputFetches + 4 * weightFetches;
    workload.localBytes = split * std::max(stageBytes, sumBytes);

    const int taps = fusedDepthwiseTaps(products);
    if (taps > 0)
        workload.registers += 16 * inputFetches;
    if (products[0].isGathered)
        workload.registers += 12;
    // Each scattered weight in flight has an address of its own.
    workload.mostRegisters =
        workload.registers + epilogueRegisters(products, sums) + 2 * extraWeightLoads(products, 4) * weightFetches;

    const double localReads = step / 4.0 * (shape.threadRows + shape.threadColumns);
    const double fetching = inputFetches * ((readsVectors(products, 4) ? 50 : 70) + 50.0 * taps) +
                            (27 + 8 * extraWeightLoads(products, 4)) * weightFetches;
    const double inputBytes = products[0].input.elementBytes();
    const double pixelCost = products[0].taps > 1 ? 0.55 : 1;
    workload.perTurn = {sums * step + unit.localReadInstructions * localReads + fetching + 89,
                        taps > 0 ? 2.4 + 0.75 * inputFetches : 0.55,
                        step * (pixelCost * shape.rows * inputBytes + shape.columns * 4) / threads +
                            (taps > 0 ? 8 * inputBytes * inputFetches : 0)};
    const double storing = 22.0 * sums * (writesVectors(products, 4) ? 1 : 1.43) / split;
    workload.once = {113 + 21 * inputFetches + storing + (split > 1 ? 9.3 * sums : 0), 1.88,
                     1.3 * products[0].outputs[0].elementBytes() * sums / split};
    return workload;
}

std::vector<Configuration> offer(const Products& given, const DeviceTraits& traits) {
    const std::optional<Products> other = gathered(given);
    const Products& products = other ? *other : given;
    // A CPU copies through local memory for nothing, and saves every work-item's registers at each barrier.
    const double handicap = traits.isCpu ? 10 : 1;
    constexpr int registerBudget = 190;
    std::vector<Configuration> offered;
    for (const TileShape& shape : tileShapes) {
        for (const int step : {8, 16, longestBlockStep}) {
            for (const int split : {1, 2, 4, 8, 16}) {
                if (products[0].pooling && (split > 1 || shape.threadRows % 4 != 0))
                    break;
                const Workload workload = workloadFor(products, shape, step, split, traits.unit);
                if (fitsOn(traits, workload) && workload.registers <= registerBudget)
                    offered.push_back({{{"TILE_ROWS", shape.rows},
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
    return offered;
}

Launch launch(const Products& given, const Defines& tunables, const DeviceTraits& traits) {
    const Products products = gathered(given).value_or(given);
    const TileShape shape{tunables["TILE_ROWS"], tunables["TILE_COLUMNS"], tunables["THREAD_ROWS"],
                          tunables["THREAD_COLUMNS"]};
    ProgramSource program{"product_tiled", tunables};
    program.defines.add({{"VECTOR", 4},
                         {"BLOCK_COLUMNS", weightBlockColumns},
                         {"GROUP_SIZE", shape.threads() * tunables["DEPTH_SPLIT"]},
                         {"WHOLE_INPUT_VECTORS", readsVectors(products, 4)}});
    const Tiling tiling{shape.rows, shape.columns, tunables["DEPTH_STEP"]};
    return productLaunch(products, std::move(program), tiling, blockPacking())
        .chainable(
            workloadFor(products, shape, tunables["DEPTH_STEP"], tunables["DEPTH_SPLIT"], traits.unit).registers);
}

} // namespace

ProductKernel tiledKernel() {
    return {"tiled", offer, launch, true};
}

} // namespace cv::ocl4dnn_ext
