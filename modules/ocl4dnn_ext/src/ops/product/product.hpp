// The host side of product.h. Convolutions, products of two tensors and the steps of a recurrence each say what they
// need as Products, and any of the kernels below computes those.
#pragma once

#include "compiler/cost_model.hpp"
#include "fused_depthwise.hpp"
#include "fused_pooling.hpp"
#include "ops/elementwise/expression_code.hpp"
#include "ops/window/window_layout.hpp"

namespace cv::ocl4dnn_ext {

#include "product_arguments.h"

// Weights that a kernel reads from a tensor.
struct ComputedWeights {
    Operand tensor; // [image][line][column][tap][channel]; an image or a line of size 1 serves them all
};

// One matrix product for each group of an image's channels: rows are output pixels, and columns are output channels.
struct Product {
    // The columns go to one image, or are divided between two.
    Product(Operand image, const Window& sliding, int groupCount, std::vector<Operand> results);

    // Takes over the task's epilogue and its side inputs.
    Product& finishingAs(const Task& task);

    int stepsOf(int stepChannels) const { return taps * divideRoundingUp(channels, stepChannels); }
    // The window that reads the input.
    const Window& slidingWindow() const { return fusedDepthwise ? fusedDepthwise->window : window; }
    // The image that the window gives, ahead of any pooling.
    Shape convolvedShape() const { return pooling ? pooling->inputFor(outputs[0].shape) : outputs[0].shape; }
    // The rows that share their weights.
    int matrixRows() const;
    // Zero beyond the group's channels and columns.
    float weight(Floats values, int group, int column, int channel, int tap) const {
        if (column >= columns || channel >= channels)
            return 0;
        return values[(static_cast<size_t>(group * columns + column) * channels + channel) * taps + tap];
    }

    Operand input;
    Window window;
    std::vector<Operand> outputs;
    int rows, groups, channels, columns, taps; // channels and columns are those of one group
    int shares = 1;                            // as shared_sum.hpp says

    // The loader: packed or computed weights, and what the input passes through.
    Weights weights; // [column][channel][tap]
    std::optional<ComputedWeights> computed;
    std::shared_ptr<const FusedDepthwise> fusedDepthwise;
    bool isGathered = false; // as product.h says

    std::vector<float> bias;
    std::optional<FusedPooling> pooling; // the rows are then four for each output pixel
    Expression epilogue;
    std::vector<Operand> sides;
};

// Independent ones that share a launch. They have one form of epilogue, or else are all rectifiers.
using Products = std::vector<Product>;

// A first layer has so few channels that it reads planar images as quickly as a copy would.
inline constexpr int fewChannels = 4;
// The thin kernel refuses a product with more.
inline constexpr int mostThinRows = 128;

// One way to compute products, in the terms of a Family.
struct ProductKernel {
    std::string name;
    std::function<std::vector<Configuration>(const Products&, const DeviceTraits&)> offer;
    Launch (*launch)(const Products&, const Defines& tunables, const DeviceTraits&);
    bool canPool = false;
    bool hasOneLayout = false; // these two as a Family's
    int version = 1;
};

ProductKernel matrixKernel();
ProductKernel warpgroupKernel();
ProductKernel tiledKernel();
ProductKernel streamedKernel();
ProductKernel thinKernel();
ProductKernel directKernel();
ProductKernel subgroupKernel();
ProductKernel innerProductKernel();
ProductKernel referenceKernel();

// For an operation that is nothing but its products. The family's name is the prefix and the kernel's.
Family familyOf(const std::string& prefix, const ProductKernel& kernel, Products (*productsOf)(const Job&));

// For one that has more to do around its products. The family shares the kernel's tunables.
Family familyAround(const std::string& prefix, const ProductKernel& kernel,
                    std::vector<Configuration> (*offer)(const ProductKernel&, const Job&, const DeviceTraits&),
                    Recipe (*recipe)(const ProductKernel&, const Job&, const Defines&, const DeviceTraits&));

// The rest is for those kernels.

struct Tiling {
    int rows = 1;
    int columns = 1;
    int stepChannels = 0; // zero puts all channels in one step
    int tilesPerGroup = 1;

    int channelsPerStep(const Product& product) const { return stepChannels > 0 ? stepChannels : product.channels; }
    std::int64_t workGroupsFor(const Product& product) const;
};

// How a kernel wants one product's constant weights.
struct Packing {
    std::string name;
    std::function<size_t(const Product&)> words;
    std::function<void(const Product&, unsigned char* destination)> pack;
    std::function<float(const Product&)> scale; // what pack() multiplies by; may be empty
    size_t leadingZeros = 0;                    // words
};

// [group][column tile][step][channel in step][column in tile]
Packing panelPacking(const Tiling& tiling);

// A depthwise convolution's weights as [tap][channel], and then its biases.
DeviceData filterOf(const Weights& weights, const std::vector<float>& bias);

// `program` needs only the kernel's own defines, VECTOR and GROUP_SIZE among them.
Launch productLaunch(const Products& products, ProgramSource program, const Tiling& tiling, const Packing& packing);

// The work-groups and turns of a launch, with `depthSplit` steps to a turn.
Workload workloadOf(const Products& products, const Tiling& tiling, int depthSplit = 1);

// Of the first product's fused depthwise convolution, or zero.
int fusedDepthwiseTaps(const Products& products);

// The loads beyond one that a vector of columns' weights takes.
int extraWeightLoads(const Products& products, int vector);

// Whether every input can be read in vectors that stay within a group.
bool readsVectors(const Products& products, int width);

// The same products with inputs that load in quads of four words, gathered if need be. Nothing if they cannot.
std::optional<Products> inQuads(const Products& products);

} // namespace cv::ocl4dnn_ext
