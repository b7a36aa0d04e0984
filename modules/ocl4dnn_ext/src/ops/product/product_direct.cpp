#include "product_epilogue.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

bool hasFewChannels(const Products& products) {
    return products.size() == 1 && products[0].channels <= fewChannels;
}

int mostChannels(const Products& products) {
    int channels = 0;
    for (const Product& product : products)
        channels = std::max(channels, product.channels);
    return channels;
}

int groupSizeOn(const DeviceTraits& traits) {
    return traits.isCpu ? 1 : plainGroupSize(traits);
}

Tiling tilingOf(const Defines& tunables, const DeviceTraits& traits) {
    return {tunables["ROWS"], tunables["VECTORS"] * tunables["VECTOR"], 0, groupSizeOn(traits)};
}

Packing widePacking(const Tiling& tiling) {
    const auto onePanel = [tiling](const Product& product) {
        return panelPacking({1, roundUp(product.columns, tiling.columns)});
    };
    return {"wide panels " + std::to_string(tiling.columns),
            [onePanel](const Product& product) { return onePanel(product).words(product); },
            [onePanel](const Product& product, unsigned char* destination) {
                onePanel(product).pack(product, destination);
            }};
}

int gpuRegisters(const Defines& tunables) {
    return 24 + tunables["ROWS"] * (tunables["VECTORS"] * tunables["VECTOR"] + 5);
}

// A compiler may load all of an unrolled window's inputs and weights before it multiplies any.
bool unrollsWindow(const Product& product, const Defines& tunables, const DeviceTraits& traits) {
    const int loaded = product.taps * product.channels * (tunables["ROWS"] + tunables["VECTORS"] * tunables["VECTOR"]);
    return !traits.isCpu && product.window.x.size <= 7 && gpuRegisters(tunables) + loaded <= traits.unit.registerBudget;
}

double estimate(const Products& products, const Defines& tunables, const DeviceTraits& traits) {
    const int rows = tunables["ROWS"];
    const int vectors = tunables["VECTORS"];
    const int vector = tunables["VECTOR"];
    Tiling byChannel = tilingOf(tunables, traits);
    byChannel.stepChannels = 1;
    Workload workload = workloadOf(products, byChannel);
    workload.groupSize = groupSizeOn(traits);
    const double perTap = 8.0 * rows / mostChannels(products);
    const double stores = rows * vectors * (writesVectors(products, vector) ? 12 : 10 * vector);
    if (traits.isCpu) {
        // Fewer than eight sums cannot cover a multiply-add's latency.
        const double loads = products[0].input.isHalf() ? 8 * rows : rows / 2.0;
        workload.perTurn = {std::max(rows * vectors, 8) + loads + vectors * extraWeightLoads(products, vector) +
                                vectors / 2.0 + perTap,
                            0, 4.0 * vectors * vector};
        workload.once = {30.0 * rows + stores};
    } else {
        workload.registers = gpuRegisters(tunables);
        // With a loop over channels, Intel's compiler keeps a copy of the sums whatever the epilogue.
        const int sums = rows * vectors * vector;
        workload.mostRegisters =
            workload.registers + (hasFewChannels(products) ? epilogueRegisters(products, sums) : sums);
        // Each scattered weight in flight has an address of its own.
        workload.mostRegisters +=
            3 * vectors * extraWeightLoads(products, vector) * (hasFewChannels(products) ? products[0].channels : 1);
        // Loads that differ between lanes are slow, and nothing is fetched ahead unless the loops unroll.
        workload.perTurn = {
            rows * vectors * vector + 4.0 * (rows + (2 + extraWeightLoads(products, vector)) * vectors) + perTap,
            hasFewChannels(products) ? 0.1 : 0.5, hasFewChannels(products) ? 0 : 3 * (2.0 * rows + vectors * vector)};
        // Each input of such a window has an address and a condition of its own.
        if (hasFewChannels(products) && products[0].taps > 1)
            workload.perTurn.instructions *= 1.7;
        workload.once = {20.0 * rows + stores, 2, 4.0 * rows * vectors * vector * vectors};
    }
    return estimateMicroseconds(workload, traits);
}

std::vector<Configuration> offer(const Products& products, const DeviceTraits& traits) {
    if (products[0].fusedDepthwise)
        return {};
    const auto channelsAreAdjacent = [](const Product& product) { return product.input.strides[3] == 1; };
    if (!hasFewChannels(products) && !std::all_of(products.begin(), products.end(), channelsAreAdjacent))
        return {};
    // AVX-512 has 32 vector registers, and earlier sets 16.
    const int mostSums = traits.isCpu && traits.vectorWidth == 16 ? 24 : traits.isCpu ? 12 : 16;
    const std::vector<std::pair<int, int>> cpuShapes{{6, 4}, {4, 4}, {1, 4}, {8, 2}, {6, 2}, {4, 2}, {8, 1}, {4, 1}};
    const std::vector<std::pair<int, int>> gpuShapes{{8, 1}, {4, 1}, {2, 1}, {1, 1}, {8, 2},
                                                     {4, 2}, {2, 2}, {4, 4}, {2, 4}};
    std::vector<Configuration> offered;
    for (const auto& [rows, vectors] : traits.isCpu ? cpuShapes : gpuShapes) {
        const Defines tunables{{"ROWS", rows}, {"VECTORS", vectors}, {"VECTOR", traits.vectorWidth}};
        if (rows * vectors <= mostSums)
            offered.push_back({tunables, estimate(products, tunables, traits)});
    }
    return offered;
}

Launch launch(const Products& products, const Defines& tunables, const DeviceTraits& traits) {
    ProgramSource program{"product_direct", tunables};
    program.defines.add({{"GROUP_SIZE", groupSizeOn(traits)}, {"WIDE_PANELS", !traits.isCpu}, {"FIXED_CHANNELS", 0}});
    if (hasFewChannels(products)) {
        const Product& product = products[0];
        const Window& window = product.window;
        program.defines.add({{"FIXED_CHANNELS", product.channels}});
        if (unrollsWindow(product, tunables, traits))
            program.defines.add({{"FIXED_HEIGHT", window.y.size}, {"FIXED_WIDTH", window.x.size}});
    }
    const Tiling tiling = tilingOf(tunables, traits);
    Packing packing = traits.isCpu ? panelPacking(tiling) : widePacking(tiling);
    packing.leadingZeros = mostChannels(products);
    return productLaunch(products, std::move(program), tiling, packing).chainable(gpuRegisters(tunables));
}

} // namespace

ProductKernel directKernel() {
    return {"direct", offer, launch};
}

} // namespace cv::ocl4dnn_ext
