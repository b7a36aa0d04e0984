// The host side of product.h: what all convolution families share.
#pragma once

#include "compiler/arguments.hpp"
#include "compiler/cost_model.hpp"

namespace cv::ocl4dnn_ext {

// A convolution task as one matrix product for each group.
struct Product {
    explicit Product(const Task& task);

    int stepsOf(int stepChannels) const { return taps * divideRoundingUp(channels, stepChannels); }
    // Zero beyond the group's channels and columns.
    float weight(const std::vector<float>& weights, int group, int column, int channel, int tap) const {
        if (column >= columns || channel >= channels)
            return 0;
        return weights[(static_cast<size_t>(group * columns + column) * channels + channel) * taps + tap];
    }

    const Convolution& convolution;
    const Operand& input;
    int rows, groups, channels, columns, taps;
};

struct Tiling {
    int rows = 1;
    int columns = 1;
    int stepChannels = 0; // zero puts all channels in one step
    int tilesPerGroup = 1;

    int channelsPerStep(const Product& product) const { return stepChannels > 0 ? stepChannels : product.channels; }
    std::int64_t workGroupsFor(const Product& product) const;
};

// How a kernel wants one convolution's weights.
struct Packing {
    std::string name;
    std::function<size_t(const Product&)> words;
    std::function<void(const Product&, unsigned char* destination)> pack;
    std::function<float(const Product&)> scale; // what pack() multiplies by; may be empty
    size_t leadingZeros = 0;                    // words
};

// [group][column tile][step][channel in step][column in tile]
Packing panelPacking(const Tiling& tiling);

// `program` needs only the family's own defines, VECTOR and GROUP_SIZE among them.
Recipe convolutionRecipe(const Job& job, ProgramSource program, const Tiling& tiling, const Packing& packing);

// The work-groups and turns of a job, with `depthSplit` steps to a turn.
Workload workloadOf(const Job& job, const Tiling& tiling, int depthSplit = 1);

// A convolution with no fusedDepthwise.
bool isPlainConvolution(const Job& job);
// Of its fusedDepthwise, or zero.
int fusedDepthwiseTaps(const Job& job);

// Whether every task's input can be read in vectors that stay within a group.
bool readsVectors(const Job& job, int width);
bool writesVectors(const Job& job, int width);

// What finishing a work-item's `sums` may take on top of them.
int epilogueRegisters(const Job& job, int sums);

// For epilogue.h.
Defines epilogueDefines(const Job& job, int vector);
DeviceData biasesOf(const Job& job);
// A depthwise convolution's weights as [tap][channel], then its biases and slopes.
DeviceData filterOf(const Convolution& depthwise);
// `biasOffset` is where the task's biases start.
Epilogue epilogueOf(const Task& task, int biasOffset = 0);

} // namespace cv::ocl4dnn_ext
