#include "common/crew.hpp"
#include "common/half.hpp"
#include "device/matrix_units.hpp"
#include "product_epilogue.hpp"

#include <algorithm>
#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int blockColumns = 32;

// A weight within one step of a block.
struct WeightPlace {
    int column = 0;
    int half = 0; // along the depth
};

// What follows from the device's instruction, as in the kernel.
struct Instruction : MatrixInstruction {
    explicit Instruction(const DeviceTraits& traits) : MatrixInstruction(traits.matrixInstruction) {}

    bool isIntels() const { return kind == MatrixKind::Arc || kind == MatrixKind::Xe2; }
    int slots() const { return lanes / n; }
    int slotWords() const { return std::max(wordsOfB, 4); }
    int stepWords() const { return slotWords() * slots(); }
    int stepChannelsOf(const Operand& input) const { return stepWords() * 4 / input.elementBytes(); }

    // Of one half of a lane's word of this number.
    WeightPlace placeOf(int lane, int number, int half) const {
        if (isIntels())
            return kind == MatrixKind::Arc ? WeightPlace{number, 2 * lane + half}
                                           : WeightPlace{2 * number + half, lane};
        const int rowsOfA = m / n;
        const int rowsOfSums = m * n / lanes / columnsOfSums;
        const int row = lane / columnStride % n + number % rowsOfA * n;
        const auto [owner, place] = columnsOfSums > 1           ? std::pair(row % n, row / n)
                                    : kind == MatrixKind::Rdna3 ? std::pair(row % slots(), row / slots())
                                                                : std::pair(row / rowsOfSums, row % rowsOfSums);
        const int fragment = number / rowsOfA / 4;
        return {(owner * blockColumns / m + fragment) * rowsOfSums + place,
                2 * (lane / slotStride % slots() * 4 + number / rowsOfA % 4) + half};
    }
};

struct TileShape {
    int rowFragments, columnBlocks, rowSubgroups, columnSubgroups;

    int subgroups() const { return rowSubgroups * columnSubgroups; }
    Tiling tiling(const Instruction& instruction, const Operand& input) const {
        return {rowSubgroups * rowFragments * instruction.n, columnSubgroups * columnBlocks * blockColumns,
                instruction.stepChannelsOf(input)};
    }
};

// Larger tiles than these leave too few subgroups on a compute unit to hide its latencies.
constexpr TileShape stagedShapes[] = {{8, 1, 2, 2}, {4, 2, 4, 1}, {4, 2, 2, 1}, {4, 1, 2, 2}, {4, 1, 1, 2}};
constexpr TileShape unstagedShapes[] = {{4, 2, 4, 1}, {4, 1, 2, 2}, {4, 1, 4, 1}, {2, 1, 4, 1}, {4, 2, 1, 1},
                                        {4, 1, 1, 1}, {2, 2, 1, 1}, {2, 1, 1, 1}, {1, 1, 1, 1}};
// Intel's subgroups are narrow and have few registers, so many of them share a tile.
constexpr TileShape narrowShapes[] = {{1, 1, 8, 2}, {1, 1, 8, 1}, {1, 1, 4, 2}, {1, 1, 2, 1}, {1, 1, 1, 1}};
// Wide tiles repeat the least filtering.
constexpr TileShape fusedDepthwiseShapes[] = {{2, 4, 4, 1}, {1, 4, 4, 1}, {2, 2, 4, 1}, {2, 1, 4, 1},
                                              {2, 4, 1, 1}, {1, 4, 1, 1}, {1, 2, 1, 1}, {2, 1, 1, 1}};

// A pooling is only worth fusing into few columns.
constexpr TileShape fusedMaximumShapes[] = {{2, 2, 4, 1}, {2, 1, 4, 1}, {1, 2, 1, 1}, {2, 1, 1, 1}, {1, 1, 1, 1}};

bool takesMaximum(const Product& product) {
    return product.fusedDepthwise && product.fusedDepthwise->takesMaximum;
}

float scaleOf(const Product& product) {
    return product.input.isHalf() ? scaleForHalves(product.weights) : 1;
}

// The kernel's opening comment gives the order.
void packFragments(const Product& product, const Instruction& instruction, unsigned char* destination) {
    const Floats weights = product.weights.values();
    const float scale = scaleOf(product);
    const int wordElements = 4 / product.input.elementBytes();
    std::vector<WeightPlace> places;
    for (int index = 0; index < blockColumns * instruction.stepWords(); ++index)
        for (int half = 0; half < wordElements; ++half)
            places.push_back(instruction.placeOf(index / 4 % instruction.lanes,
                                                 index / (4 * instruction.lanes) * 4 + index % 4, half));
    const auto packStep = [&](int group, int firstColumn, int firstChannel, int tap, unsigned char* bytes) {
        for (const auto& [column, half] : places) {
            const float weight = scale * product.weight(weights, group, firstColumn + column,
                                                        firstChannel + half * wordElements / 2, tap);
            if (product.input.isHalf()) {
                const std::uint16_t bits = toHalf(weight);
                std::memcpy(bytes, &bits, sizeof bits);
                bytes += sizeof bits;
            } else {
                std::memcpy(bytes, &weight, sizeof weight);
                bytes += sizeof weight;
            }
        }
    };
    const int blocks = divideRoundingUp(product.columns, blockColumns);
    const int stepChannels = instruction.stepChannelsOf(product.input);
    const int steps = product.stepsOf(stepChannels);
    forEachPiece(static_cast<size_t>(product.groups) * blocks, steps * places.size(), [&](size_t block) {
        for (int step = 0; step < steps; ++step)
            packStep(static_cast<int>(block / blocks), static_cast<int>(block % blocks) * blockColumns,
                     step / product.taps * stepChannels, step % product.taps,
                     destination + (block * steps + step) * places.size() * product.input.elementBytes());
    });
}

Packing fragmentPacking(const Instruction& instruction, const Operand& input) {
    return {"fragments of " + std::to_string(input.elementBytes()) + "-byte floats for " +
                std::string(nameOf(instruction.kind)),
            [instruction](const Product& product) {
                return static_cast<size_t>(product.groups) * roundUp(product.columns, blockColumns) *
                       product.stepsOf(instruction.stepChannelsOf(product.input)) * instruction.stepWords();
            },
            [instruction](const Product& product, unsigned char* destination) {
                packFragments(product, instruction, destination);
            },
            scaleOf};
}

bool weightsHoldQuads(const Product& product) {
    return !product.computed || product.computed->tensor.holdsVectorsAlong(4, 16 / product.input.elementBytes());
}

// The counts are fitted to Ampere's instruction, and scaled by the sizes and rates of the others.
Workload workloadFor(const Products& products, const Instruction& instruction, const TileShape& shape, int split,
                     int stages) {
    const Operand& input = products[0].input;
    const Tiling tile = shape.tiling(instruction, input);
    const int threads = shape.subgroups() * instruction.lanes;
    const int stepWords = instruction.stepWords();
    Workload workload = workloadOf(products, tile, split);
    // A lane's sums, in fours, and the quads that it loads for a step.
    const int fragments =
        shape.rowFragments * instruction.n * shape.columnBlocks * blockColumns / instruction.lanes / 4;
    const int weightQuads = shape.columnBlocks * blockColumns * stepWords / instruction.lanes / 4;
    const int pixelQuads = shape.rowFragments * instruction.slotWords() / 4;
    const int quads = weightQuads + pixelQuads;
    const size_t stageBytes = size_t{4} * stepWords * (tile.rows + tile.columns);
    const double copies = stages > 0 ? static_cast<double>(stageBytes) / 16 / threads : quads;
    workload.groupSize = threads * split;
    workload.registers = 24 + 4 * fragments +
                         quads * (instruction.isIntels() ? 3
                                  : stages > 0           ? 4
                                                         : 8) +
                         (input.isHalf() ? 0 : 16 * shape.columnBlocks);
    workload.localBytes = split * std::max(stages * stageBytes, split > 1 ? size_t{4} * tile.rows * tile.columns : 0);

    const int taps = fusedDepthwiseTaps(products);
    if (taps > 0) {
        workload.registers = 40 + 4 * fragments + 4 * weightQuads + 24 * pixelQuads;
        const int biasesAhead = 4 * fragments / (shape.rowFragments * instruction.columnsOfSums);
        workload.mostRegisters = workload.registers + (split == 1 && !instruction.isIntels() ? biasesAhead : 0);
    }

    const MatrixRates& rates = instruction.rates;
    const double words = 4.0 * fragments * stepWords;
    // On RDNA3, each word is exchanged with the other slot, and then put in its place.
    const double exchanging = instruction.kind == MatrixKind::Rdna3 ? 12 * quads : 0;
    const double multiplying = input.isHalf() ? 2 * words / rates.halves + exchanging
                                              : words * splitCost(rates) + 3.5 * fragments + 11.3 * quads;
    const double gatheringWeights =
        weightsHoldQuads(products[0]) ? 0 : 7.7 * shape.columnBlocks * instruction.stepChannelsOf(input);
    const double gathering = products[0].isGathered ? 60 + 30 * pixelQuads : gatheringWeights;
    const double loading = stages > 0 ? 2.7 * quads + 37 * copies : 7.7 * quads + gathering;
    const bool pools = takesMaximum(products[0]);
    const double filtering = taps * (pixelQuads * (input.isHalf() ? 90 : 38) + 5.6) * (pools ? 0.4 : 1);
    // Loads straight into registers take half of each cache line, and only a window's next tap wants the rest.
    const double pixelCost = products[0].taps > 1 ? 0.62 : stages > 0 ? 1 : 2.7;
    workload.perTurn = {multiplying + loading + filtering + 13,
                        pools        ? 2
                        : taps > 0   ? 5.8
                        : stages > 0 ? 0.17
                                     : 0.81,
                        4 * stepWords * (tile.columns + pixelCost * tile.rows) / threads +
                            (stages > 0 ? 0 : 1.4 * quads) + (taps > 0 ? 53 * pixelQuads : 0)};
    const double storing = 188.0 * fragments * (writesVectors(products, 4) ? 1 : 1.43) / split;
    workload.once = {40 + 6.3 * copies + storing + (split > 1 ? 47 * fragments : 0), 1.23,
                     5.2 * products[0].outputs[0].elementBytes() * fragments / split};
    return workload;
}

std::vector<Configuration> offer(const Products& given, const DeviceTraits& traits) {
    const std::optional<Products> loaded = traits.hasMatrixUnits ? inQuads(given) : std::nullopt;
    if (!loaded)
        return {};
    const Products& products = *loaded;
    const Product& first = products[0];
    const Instruction instruction(traits);
    if (!(first.input.isHalf() || instruction.takesFloats()) ||
        (first.computed && (first.computed->tensor.type != first.input.type || instruction.isIntels())))
        return {};
    const double handicap = handicapOf(instruction.rates, first.input.isHalf());
    std::vector<Configuration> offered;
    const auto consider = [&](const TileShape& shape, int stages, int mostSlices) {
        if (first.pooling && shape.rowFragments * instruction.columnsOfSums % 4 != 0)
            return;
        for (int split = 1; split <= (first.pooling ? 1 : mostSlices); split *= 2) {
            const Workload workload = workloadFor(products, instruction, shape, split, stages);
            // The emulation exchanges each lane's words of A and B through local memory.
            Workload footprint = workload;
            footprint.localBytes +=
                matrixSubgroupsOf(traits).variant == SubgroupVariant::Emulated ? 64 * workload.groupSize + 256 : 0;
            if (fitsOn(traits, footprint) && workload.groupSize >= 2 * instruction.lanes)
                offered.push_back({{{"ROW_FRAGMENTS", shape.rowFragments},
                                    {"COLUMN_BLOCKS", shape.columnBlocks},
                                    {"ROW_SUBGROUPS", shape.rowSubgroups},
                                    {"COLUMN_SUBGROUPS", shape.columnSubgroups},
                                    {"DEPTH_SPLIT", split},
                                    {"STAGES", stages}},
                                   handicap * estimateMicroseconds(workload, traits)});
            if (workload.mostTurns == 1)
                break;
        }
    };
    if (instruction.isIntels()) {
        for (const TileShape& shape : narrowShapes)
            consider(shape, 0, shape.subgroups() <= 2 ? 16 : 2);
        return offered;
    }
    if (first.fusedDepthwise) {
        const auto considerFused = [&](const TileShape& shape) { consider(shape, 0, shape.subgroups() == 1 ? 16 : 2); };
        if (takesMaximum(first))
            std::for_each(std::begin(fusedMaximumShapes), std::end(fusedMaximumShapes), considerFused);
        else
            std::for_each(std::begin(fusedDepthwiseShapes), std::end(fusedDepthwiseShapes), considerFused);
        return offered;
    }
    // Only Ampere copies to local memory without waiting.
    const bool mayStage = instruction.kind == MatrixKind::Ampere && !first.computed && !first.isGathered;
    for (const TileShape& shape : stagedShapes)
        for (int stages = 3; stages <= 4 && mayStage; ++stages)
            consider(shape, stages, 2);
    for (const TileShape& shape : unstagedShapes)
        consider(shape, 0, shape.subgroups() == 1 ? 16 : 4);
    return offered;
}

Launch launch(const Products& given, const Defines& tunables, const DeviceTraits& traits) {
    const Products products = inQuads(given).value();
    const TileShape shape{tunables["ROW_FRAGMENTS"], tunables["COLUMN_BLOCKS"], tunables["ROW_SUBGROUPS"],
                          tunables["COLUMN_SUBGROUPS"]};
    const Instruction instruction(traits);
    const Product& first = products[0];
    ProgramSource program{"product_matrix", tunables};
    program.defines.add(matrixDefinesFor(traits));
    program.defines.add(
        {{"VECTOR", 4}, {"GROUP_SIZE", shape.subgroups() * instruction.lanes * tunables["DEPTH_SPLIT"]}});
    if (first.computed)
        program.defines.add({{"WEIGHTS_HOLD_QUADS", weightsHoldQuads(first)}});
    return productLaunch(products, std::move(program), shape.tiling(instruction, first.input),
                         fragmentPacking(instruction, first.input))
        .chainable(workloadFor(products, instruction, shape, tunables["DEPTH_SPLIT"], tunables["STAGES"]).registers);
}

} // namespace

ProductKernel matrixKernel() {
    return {"matrix", offer, launch, true, true};
}

} // namespace cv::ocl4dnn_ext
