#include "product_epilogue.hpp"
#include "weight_blocks.hpp"

#include <opencv2/core.hpp>

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int step = longestBlockStep;

struct TileShape {
    int rows, columns, threadRows;

    int threads() const { return rows / threadRows * (columns / 4); }
    size_t bytes() const { return sizeof(float) * rows * columns; }
};

// The widest repeat a fused depthwise layer least, and the narrowest have room for the longest sums.
constexpr TileShape tileShapes[] = {{24, 128, 12}, {24, 128, 6}, {12, 128, 12}, {12, 128, 6}, {8, 128, 8},
                                    {48, 64, 12},  {14, 64, 7},  {12, 64, 6},   {8, 64, 8},   {8, 32, 8}};

// As many as fit in the local memory that every device has.
int partialSumsOf(const TileShape& shape, int split) {
    constexpr size_t mostBytes = 32 << 10;
    int count = split;
    while (count * shape.bytes() > mostBytes)
        count /= 2;
    return count;
}

Workload workloadFor(const Products& products, const TileShape& shape, int split, const ComputeUnit& unit) {
    Workload workload = workloadOf(products, {shape.rows, shape.columns, step}, split);
    const int sums = 4 * shape.threadRows;
    const int fetches = divideRoundingUp(shape.rows * step / 4, shape.threads());
    const int taps = fusedDepthwiseTaps(products);
    const int partialSums = partialSumsOf(shape, split);
    workload.groupSize = shape.threads() * split;
    workload.registers = 72 + sums;
    workload.localBytes = std::max(sizeof(float) * split * shape.rows * (step + 4), partialSums * shape.bytes());

    const double inputBytes = products[0].input.elementBytes() * (taps > 0 ? 3 : 1);
    const double localReads = step / 4.0 * shape.threadRows;
    workload.perTurn = {sums * step + unit.localReadInstructions * localReads + fetches * (60 + 20.0 * taps),
                        5.0 + (taps > 0 ? fetches : 0),
                        step * (shape.rows * inputBytes + shape.columns * 4) / shape.threads()};
    workload.once = {280 + 22.0 * sums / split + 5 * sums, 2 + 0.3 * split / partialSums,
                     1.3 * products[0].outputs[0].elementBytes() * sums / split};
    return workload;
}

std::vector<Configuration> offer(const Products& products, const DeviceTraits& traits) {
    // Its estimate was fitted to FP32, and is too rough to outrank the matrix units at halves.
    const bool hasQuickerRival = traits.hasMatrixUnits && products[0].input.isHalf();
    if (traits.isCpu || hasQuickerRival || products[0].computed || !readsVectors(products, 4))
        return {};
    int split = 2;
    for (const Product& product : products)
        while (split < product.stepsOf(step))
            split *= 2;
    std::vector<Configuration> offered;
    for (const TileShape& shape : tileShapes)
        if (const Workload workload = workloadFor(products, shape, split, traits.unit); fitsOn(traits, workload))
            offered.push_back({{{"TILE_ROWS", shape.rows},
                                {"TILE_COLUMNS", shape.columns},
                                {"THREAD_ROWS", shape.threadRows},
                                {"DEPTH_SPLIT", split}},
                               estimateMicroseconds(workload, traits)});
    return offered;
}

Launch launch(const Products& products, const Defines& tunables, const DeviceTraits& traits) {
    const TileShape shape{tunables["TILE_ROWS"], tunables["TILE_COLUMNS"], tunables["THREAD_ROWS"]};
    const int split = tunables["DEPTH_SPLIT"];
    const Workload workload = workloadFor(products, shape, split, traits.unit);
    CV_Assert(workload.mostTurns == 1);
    ProgramSource program{"product_streamed", tunables};
    program.defines.add({{"VECTOR", 4},
                         {"BLOCK_COLUMNS", weightBlockColumns},
                         {"STEP_QUADS", step / 4},
                         {"PARTIAL_SUMS", partialSumsOf(shape, split)},
                         {"GROUP_SIZE", workload.groupSize}});
    return productLaunch(products, std::move(program), {shape.rows, shape.columns, step}, blockPacking())
        .chainable(workload.registers);
}

} // namespace

ProductKernel streamedKernel() {
    return {"streamed", offer, launch, false, true};
}

} // namespace cv::ocl4dnn_ext
