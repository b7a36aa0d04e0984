#include "graph/host_arena.hpp"
#include "product.hpp"

#include <algorithm>
#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int lanes = 32;
constexpr int blockColumns = 32;
constexpr int stepWords = 16;

struct TileShape {
    int rowFragments, columnBlocks, rowSubgroups, columnSubgroups;

    int rows() const { return rowSubgroups * rowFragments * 8; }
    int columns() const { return columnSubgroups * columnBlocks * blockColumns; }
    int threads() const { return rowSubgroups * columnSubgroups * lanes; }
};

// Larger tiles than these leave too few subgroups on a compute unit to hide its latencies.
constexpr TileShape stagedShapes[] = {{8, 1, 2, 2}, {4, 2, 4, 1}, {4, 2, 2, 1}, {4, 1, 2, 2}, {4, 1, 1, 2}};
constexpr TileShape unstagedShapes[] = {{4, 2, 4, 1}, {4, 1, 2, 2}, {4, 1, 4, 1}, {2, 1, 4, 1}, {4, 2, 1, 1},
                                        {4, 1, 1, 1}, {2, 2, 1, 1}, {2, 1, 1, 1}, {1, 1, 1, 1}};
// Wide tiles repeat the least filtering.
constexpr TileShape fusedDepthwiseShapes[] = {{2, 4, 4, 1}, {1, 4, 4, 1}, {2, 2, 4, 1}, {2, 1, 4, 1},
                                              {2, 4, 1, 1}, {1, 4, 1, 1}, {1, 2, 1, 1}, {2, 1, 1, 1}};

int stepChannelsOf(const Operand& input) {
    return stepWords * 4 / input.elementBytes();
}

float scaleOf(const Product& product) {
    return product.input.isHalf ? scaleForHalves(product.convolution.weights) : 1;
}

// The kernel's opening comment gives the order, and matrix_instruction.h the place of each word in a fragment.
void packFragments(const Product& product, unsigned char* destination) {
    const std::vector<float>& weights = product.convolution.weights.values();
    const float scale = scaleOf(product);
    const auto packStep = [&](int group, int firstColumn, int firstChannel, int tap) {
        for (int index = 0; index < blockColumns * stepWords; ++index, destination += 4) {
            const int fragment = index / (4 * lanes);
            const int lane = index / 4 % lanes;
            const int column = firstColumn + lane / 4 * 4 + fragment / 2 * 2 + index % 2;
            const int word = lane % 4 * 4 + fragment % 2 * 2 + index / 2 % 2;
            const auto weight = [&](int channel) {
                return scale * product.weight(weights, group, column, firstChannel + channel, tap);
            };
            if (product.input.isHalf) {
                const std::uint16_t pair[] = {toHalf(weight(2 * word)), toHalf(weight(2 * word + 1))};
                std::memcpy(destination, pair, 4);
            } else {
                const float value = weight(word);
                std::memcpy(destination, &value, 4);
            }
        }
    };
    for (int group = 0; group < product.groups; ++group)
        for (int column = 0; column < product.columns; column += blockColumns)
            for (int channel = 0; channel < product.channels; channel += stepChannelsOf(product.input))
                for (int tap = 0; tap < product.taps; ++tap)
                    packStep(group, column, channel, tap);
}

size_t wordsOf(const Product& product) {
    return static_cast<size_t>(product.groups) * roundUp(product.columns, blockColumns) *
           product.stepsOf(stepChannelsOf(product.input)) * stepWords;
}

Workload workloadFor(const Job& job, const TileShape& shape, int split, int stages) {
    const Operand& input = job.task().inputs[0];
    Workload workload = workloadOf(job, {shape.rows(), shape.columns(), stepChannelsOf(input)}, split);
    const int products = 2 * shape.columnBlocks * shape.rowFragments;
    const int quads = 4 * shape.columnBlocks + shape.rowFragments;
    const size_t stageBytes = size_t{4} * stepWords * (shape.rows() + shape.columns());
    const double copies = stages > 0 ? static_cast<double>(stageBytes) / 16 / shape.threads() : quads;
    workload.groupSize = shape.threads() * split;
    workload.registers =
        24 + 4 * products + quads * (stages > 0 ? 4 : 8) + (input.isHalf ? 0 : 16 * shape.columnBlocks);
    workload.localBytes =
        split * std::max(stages * stageBytes, split > 1 ? size_t{4} * shape.rows() * shape.columns() : 0);

    const int taps = fusedDepthwiseTaps(job);
    if (taps > 0)
        workload.registers = 40 + 4 * products + 16 * shape.columnBlocks + 24 * shape.rowFragments;

    const double multiplying = input.isHalf ? 11 * products : 25.5 * products + 11.3 * quads;
    const double loading = stages > 0 ? 2.7 * quads + 37 * copies : 7.7 * quads;
    const double filtering = taps * (shape.rowFragments * (input.isHalf ? 90 : 38) + 5.6);
    // Loads straight into registers take half of each cache line, and only a window's next tap wants the rest.
    const double pixelCost = Product(job.task()).taps > 1 ? 0.62 : stages > 0 ? 1 : 2.7;
    workload.perTurn = {multiplying + loading + filtering + 13,
                        taps > 0     ? 5.8
                        : stages > 0 ? 0.17
                                     : 0.81,
                        4 * stepWords * (shape.columns() + pixelCost * shape.rows()) / shape.threads() +
                            (stages > 0 ? 0 : 1.4 * quads) + (taps > 0 ? 53 * shape.rowFragments : 0)};
    const double storing = 188.0 * products * (writesVectors(job, 4) ? 1 : 1.43) / split;
    workload.once = {40 + 6.3 * copies + storing + (split > 1 ? 47 * products : 0), 1.23,
                     5.2 * job.task().outputs[0].elementBytes() * products / split};
    return workload;
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    if (!job.as<Convolution>() || !traits.hasMatrixUnits ||
        !readsVectors(job, stepChannelsOf(job.task().inputs[0]) / 4))
        return {};
    std::vector<Proposal> proposals;
    const auto consider = [&](const TileShape& shape, int stages, int mostSlices) {
        for (int split = 1; split <= mostSlices; split *= 2) {
            const Workload workload = workloadFor(job, shape, split, stages);
            // The emulation exchanges six words for each lane through local memory.
            Workload footprint = workload;
            footprint.localBytes +=
                traits.subgroups.variant == SubgroupVariant::Emulated ? 24 * workload.groupSize + 256 : 0;
            if (fitsOn(traits, footprint) && workload.groupSize >= 2 * lanes)
                proposals.push_back({{{"ROW_FRAGMENTS", shape.rowFragments},
                                      {"COLUMN_BLOCKS", shape.columnBlocks},
                                      {"ROW_SUBGROUPS", shape.rowSubgroups},
                                      {"COLUMN_SUBGROUPS", shape.columnSubgroups},
                                      {"DEPTH_SPLIT", split},
                                      {"STAGES", stages}},
                                     estimateMicroseconds(workload, traits)});
            if (workload.mostTurns == 1)
                break;
        }
    };
    if (fusedDepthwiseTaps(job) > 0) {
        for (const TileShape& shape : fusedDepthwiseShapes)
            consider(shape, 0, shape.threads() == lanes ? 16 : 2);
        return proposals;
    }
    for (const TileShape& shape : stagedShapes)
        for (const int stages : {3, 4})
            consider(shape, stages, 2);
    for (const TileShape& shape : unstagedShapes)
        consider(shape, 0, shape.threads() == lanes ? 16 : 4);
    return proposals;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const TileShape shape{tunables["ROW_FRAGMENTS"], tunables["COLUMN_BLOCKS"], tunables["ROW_SUBGROUPS"],
                          tunables["COLUMN_SUBGROUPS"]};
    const Operand& input = job.task().inputs[0];
    ProgramSource program{"product_matrix", tunables};
    program.defines.add(definesFor(traits.subgroups));
    program.defines.add({{"VECTOR", 4}, {"GROUP_SIZE", shape.threads() * tunables["DEPTH_SPLIT"]}});
    return convolutionRecipe(job, std::move(program), {shape.rows(), shape.columns(), stepChannelsOf(input)},
                             {input.isHalf ? "half fragments" : "fragments", wordsOf, packFragments, scaleOf});
}

} // namespace

Family matrixFamily() {
    return {"matrix", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
