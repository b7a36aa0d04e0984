#include "common/crew.hpp"
#include "common/half.hpp"
#include "device/matrix_units.hpp"
#include "device/warpgroups.hpp"
#include "product_epilogue.hpp"

#include <algorithm>
#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int warpgroupRows = 64;
constexpr int blockColumns = 32;
constexpr int stepWords = 32; // of one column

int stepChannelsOf(const Operand& input) {
    return input.isHalf() ? 64 : 16;
}

float scaleOf(const Product& product) {
    return product.input.isHalf() ? scaleForHalves(product.weights) : 1;
}

std::uint32_t bitsOf(float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

std::uint32_t toBfloat(std::uint32_t bits) {
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// What TF32 cuts off the weight, and then what it keeps.
std::uint32_t correctionOf(float weight) {
    const std::uint32_t highBits = bitsOf(weight) & 0xffffe000;
    float high = 0;
    std::memcpy(&high, &highBits, sizeof high);
    return toBfloat(bitsOf(weight - high)) | toBfloat(highBits) << 16;
}

// The kernel's opening comment gives the order.
void packBands(const Product& product, unsigned char* destination) {
    constexpr int blockWords = blockColumns * stepWords;
    const Floats weights = product.weights.values();
    const float scale = scaleOf(product);
    const auto packStep = [&](int group, int firstColumn, int firstChannel, int tap, std::uint32_t* words) {
        for (int index = 0; index < blockWords; ++index) {
            const int slot = index % 4;
            const int inBand = index / 4 % 8;
            const int instruction = index / 64 % 4;
            const int band = index / 256;
            const int column = firstColumn + band / 2 * 16 + inBand / 2 * 4 + band % 2 * 2 + inBand % 2;
            const int inQuad = instruction % 2 * 2 + index / 32 % 2;
            const auto weightAt = [&](int channel) {
                return scale * product.weight(weights, group, column, firstChannel + channel, tap);
            };
            if (product.input.isHalf()) {
                const int channel = 2 * ((instruction / 2 * 4 + slot) * 4 + inQuad);
                words[index] = toHalf(weightAt(channel)) | std::uint32_t{toHalf(weightAt(channel + 1))} << 16;
            } else {
                const float weight = weightAt(4 * slot + inQuad);
                words[index] = instruction < 2 ? correctionOf(weight) : bitsOf(weight);
            }
        }
    };
    const int blocks = divideRoundingUp(product.columns, blockColumns);
    const int stepChannels = stepChannelsOf(product.input);
    const size_t steps = product.stepsOf(stepChannels);
    forEachPiece(static_cast<size_t>(product.groups) * blocks, steps * blockWords, [&](size_t block) {
        auto* words = reinterpret_cast<std::uint32_t*>(destination) + block * steps * blockWords;
        for (int step = 0; step < static_cast<int>(steps); ++step, words += blockWords)
            packStep(static_cast<int>(block / blocks), static_cast<int>(block % blocks) * blockColumns,
                     step / product.taps * stepChannels, step % product.taps, words);
    });
}

Packing bandPacking(const Operand& input) {
    const auto wordsOf = [](const Product& product) {
        return static_cast<size_t>(product.groups) * roundUp(product.columns, blockColumns) *
               product.stepsOf(stepChannelsOf(product.input)) * stepWords;
    };
    return {"bands of " + std::to_string(input.elementBytes()) + "-byte floats", wordsOf, packBands, scaleOf};
}

struct TileShape {
    int columns, warpgroups, split, stages, pixelStages = 0;

    Tiling tiling(const Operand& input) const { return {warpgroups * warpgroupRows, columns, stepChannelsOf(input)}; }
    int groupSize() const { return warpgroups * split * warpgroupSize; }
    // Longer runs are quicker and round more. The streaming shapes wait for memory anyway, and serve Winograd, which
    // magnifies errors.
    int runSteps() const { return pixelStages > 0 ? 1 : 4; }
    Defines tunables() const {
        Defines all{
            {"WARPGROUP_COLUMNS", columns}, {"WARPGROUPS", warpgroups}, {"DEPTH_SPLIT", split}, {"STAGES", stages}};
        return pixelStages > 0 ? all.add({{"PIXEL_STAGES", pixelStages}}) : all;
    }
};

// Split tiles have a power of two of columns, so that each work-item finishes the same ones in every row.
constexpr TileShape tileShapes[] = {{128, 3, 1, 5}, {128, 2, 1, 5}, {128, 1, 1, 3}, {128, 1, 2, 4},
                                    {128, 1, 3, 3}, {96, 2, 1, 4},  {64, 3, 1, 6},  {64, 2, 1, 4},
                                    {64, 1, 1, 4},  {64, 2, 2, 6},  {64, 1, 4, 4},  {32, 1, 4, 6}};

// For products with one tap.
constexpr TileShape streamingShapes[] = {{256, 2, 1, 3, 3}, {128, 2, 1, 3, 3}, {128, 2, 1, 6, 6},
                                         {128, 1, 2, 4, 4}, {96, 3, 1, 4, 3},  {96, 2, 1, 4, 3},
                                         {64, 2, 1, 4, 3},  {64, 2, 2, 4, 4},  {64, 1, 4, 3, 3}};

// The counts are fitted to an H100.
Workload workloadFor(const Products& products, const TileShape& shape) {
    const bool isHalf = products[0].input.isHalf();
    const Tiling tile = shape.tiling(products[0].input);
    Workload workload = workloadOf(products, tile, shape.split);
    workload.groupSize = shape.groupSize();
    workload.registers = (isHalf ? 64 + shape.columns / 2 : 40 + shape.columns) - (shape.pixelStages > 0 ? 8 : 0);
    workload.localBytes =
        size_t{4} * shape.split * shape.columns * std::max(shape.stages * stepWords, shape.split > 1 ? tile.rows : 0);
    workload.localBytes += size_t{isHalf ? 64U : 32U} * shape.pixelStages * shape.groupSize();
    workload.perTurn = {145 + (isHalf ? 1.06 : 1.44 + 0.63 / shape.runSteps()) * shape.columns +
                            (products[0].isGathered ? 218 : 0),
                        0.88 / (isHalf ? std::max(shape.pixelStages - 1, 1) : 1),
                        1.4 * shape.columns / shape.warpgroups + (isHalf ? 44 : 22)};
    workload.once = {237 + 13.2 * shape.columns, 4.2};
    return workload;
}

// This kernel cannot be a stage of a chain, which a small product gains more from.
bool isWorthALaunch(const Products& products) {
    constexpr double fewestMultiplyAdds = 0.55e9; // of halves
    double count = 0;
    for (const Product& each : products)
        count += (each.input.isHalf() ? 1.0 : 4.0) * each.rows * each.groups * each.columns * each.channels * each.taps;
    return count >= fewestMultiplyAdds;
}

std::vector<Configuration> offer(const Products& given, const DeviceTraits& traits) {
    const std::optional<Products> products = traits.hasWarpgroups ? inQuads(given) : std::nullopt;
    if (!products || given[0].computed || given[0].fusedDepthwise)
        return {};
    DeviceTraits roomier = traits;
    roomier.localBytes = warpgroupLocalBytes;
    const bool isWorthwhile = isWorthALaunch(given);
    std::vector<Configuration> offered;
    const auto consider = [&](const TileShape& shape) {
        if (given[0].pooling && shape.split > 1)
            return;
        const Workload workload = workloadFor(*products, shape);
        if (fitsOn(roomier, workload) && workload.registers <= traits.unit.registerBudget &&
            (isWorthwhile || offered.empty()))
            offered.push_back({shape.tunables(), (isWorthwhile ? 1 : 10) * estimateMicroseconds(workload, traits)});
    };
    std::for_each(std::begin(tileShapes), std::end(tileShapes), consider);
    if (const Product& first = (*products)[0]; first.taps == 1 && !first.isGathered)
        std::for_each(std::begin(streamingShapes), std::end(streamingShapes), consider);
    return offered;
}

Launch launch(const Products& given, const Defines& tunables, const DeviceTraits& traits) {
    const TileShape shape{tunables["WARPGROUP_COLUMNS"], tunables["WARPGROUPS"], tunables["DEPTH_SPLIT"],
                          tunables["STAGES"], tunables["PIXEL_STAGES"]};
    const Products products = inQuads(given).value();
    const Operand& input = products[0].input;
    ProgramSource program{"product_warpgroup", tunables};
    program.defines.add(matrixDefinesFor(traits))
        .add({{"RUN_STEPS", shape.runSteps()}, {"VECTOR", 4}, {"GROUP_SIZE", shape.groupSize()}});
    Launch whole = productLaunch(products, std::move(program), shape.tiling(input), bandPacking(input));
    const double turns = workloadOf(products, shape.tiling(input), shape.split).mostTurns;
    whole.codePaths.add({{"refills", turns > shape.stages},
                         {"laps", turns > 2 * shape.stages},
                         {"second run", !input.isHalf() && turns > shape.runSteps()}});
    return whole;
}

} // namespace

ProductKernel warpgroupKernel() {
    return {"warpgroup_matrix", offer, launch, true, true};
}

} // namespace cv::ocl4dnn_ext
