#include "product.hpp"

#include "common/crew.hpp"
#include "product_epilogue.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// Keeps each product's weights aligned for the widest vector.
constexpr int wordAlignment = 16;

void packPanels(const Product& product, const Tiling& tiling, float* destination) {
    const Floats weights = product.weights.values();
    const int stepChannels = tiling.channelsPerStep(product);
    const int panels = divideRoundingUp(product.columns, tiling.columns);
    const size_t words = static_cast<size_t>(tiling.columns) * product.taps * roundUp(product.channels, stepChannels);
    forEachPiece(static_cast<size_t>(product.groups) * panels, words, [&](size_t panel) {
        const int group = static_cast<int>(panel / panels);
        const int firstColumn = static_cast<int>(panel % panels) * tiling.columns;
        float* word = destination + panel * words;
        for (int firstChannel = 0; firstChannel < product.channels; firstChannel += stepChannels)
            for (int tap = 0; tap < product.taps; ++tap)
                for (int channel = firstChannel; channel < firstChannel + stepChannels; ++channel)
                    for (int column = firstColumn; column < firstColumn + tiling.columns; ++column)
                        *word++ = product.weight(weights, group, column, channel, tap);
    });
}

int turnsOf(const Product& product, const Tiling& tiling, int depthSplit) {
    return divideRoundingUp(product.stepsOf(tiling.channelsPerStep(product)), depthSplit * product.shares);
}

WeightLayout weightLayoutOf(const Product& product, const Tiling& tiling) {
    const Operand& tensor = product.computed->tensor;
    const Shape strides = broadcastStrides(tensor.shape, tensor.strides);
    const int rows = product.matrixRows();
    return {tensor.offset,
            strides[0],
            strides[1],
            strides[2],
            strides[3],
            strides[4],
            rows,
            divisorOf(divideRoundingUp(rows, tiling.rows)),
            divisorOf(product.outputs[0].shape[1])};
}

Problem problemOf(const Product& product, const Tiling& tiling, int depthSplit) {
    Problem problem{windowLayoutOf(product.slidingWindow(), product.input, product.outputs[0].shape)};
    if (const FusedDepthwise* depthwise = product.fusedDepthwise.get()) {
        problem.window.taps = divisorOf(1);
        problem.filterActivation = {depthwise->activation.slope, depthwise->activation.low, depthwise->activation.high};
    }
    problem.rows = product.rows;
    if (product.pooling) {
        problem.rows /= 4;
        problem.window.strideY *= 2;
        problem.window.strideX *= 2;
        problem.lastY = product.window.y.inputPosition(product.convolvedShape()[1] - 1, 0);
        problem.lastX = product.window.x.inputPosition(product.convolvedShape()[2] - 1, 0);
    }
    problem.channels = product.channels;
    problem.columns = product.columns;
    problem.steps = product.stepsOf(tiling.channelsPerStep(product));
    problem.shareSteps = turnsOf(product, tiling, depthSplit) * depthSplit;
    problem.shares = divisorOf(product.shares);
    const bool sharesWeights = !product.computed && tiling.tilesPerGroup == 1 && tiling.stepChannels > 0 &&
                               product.columns * product.taps > product.rows;
    problem.innerRowTiles = divisorOf(sharesWeights ? divideRoundingUp(product.rows, tiling.rows) : 1);
    problem.columnTiles = divisorOf(divideRoundingUp(product.columns, tiling.columns));
    problem.groups = divisorOf(product.groups);
    if (product.computed)
        problem.computed = weightLayoutOf(product, tiling);
    return problem;
}

// Fills in each problem's weightOffset and scale.
DeviceData packedWeights(const Products& products, const Packing& packing, std::vector<Problem>& problems) {
    std::string key = packing.name + " after " + std::to_string(packing.leadingZeros);
    size_t words = roundUp<size_t>(packing.leadingZeros, wordAlignment);
    if (products[0].computed)
        return dataOf(Weights(std::vector<float>(words)));
    std::vector<size_t> starts;
    for (size_t index = 0; index < products.size(); ++index) {
        const Product& product = products[index];
        key += " " + product.weights.digest() + " " + toText({product.groups, product.columns, product.taps});
        starts.push_back(words);
        problems[index].weightOffset = static_cast<int>(words);
        problems[index].epilogue.scale = packing.scale ? 1 / packing.scale(product) : 1;
        words += roundUp<size_t>(packing.words(product), wordAlignment);
    }
    return {key, 4 * words, [products, pack = packing.pack, starts, words] {
                Bytes bytes;
                bytes.reserve(4 * words + biasesOf(products).bytes); // which are about to be joined to them
                bytes.resize(4 * words);
                for (size_t index = 0; index < products.size(); ++index)
                    pack(products[index], &bytes[4 * starts[index]]);
                return bytes;
            }};
}

Defines loaderDefines(const Products& products, int vector) {
    const Product& product = products[0];
    Defines defines{{"INPUT_HALF", product.input.isHalf()}, {"FUSED_DEPTHWISE", product.fusedDepthwise != nullptr}};
    if (const FusedDepthwise* depthwise = product.fusedDepthwise.get())
        defines.add({{"FIXED_HEIGHT", depthwise->window.y.size},
                     {"FIXED_WIDTH", depthwise->window.x.size},
                     {"FILTER_CLIPS", depthwise->activation.clips()},
                     {"FILTER_MAXIMUM", depthwise->takesMaximum}});
    if (product.isGathered)
        defines.add({{"GATHERED", 1}});
    if (product.computed)
        defines.add({{"COMPUTED_WEIGHTS", 1},
                     {"WEIGHTS_HALF", product.computed->tensor.isHalf()},
                     {"WEIGHT_ACCESS", extraWeightLoads(products, vector) > 0 ? SCATTERED : ADJACENT}});
    return defines;
}

CodePaths pathsOf(const Product& product, const Tiling& tiling, int depthSplit) {
    const int stepChannels = tiling.channelsPerStep(product);
    const int steps = product.stepsOf(stepChannels);
    const int turns = turnsOf(product, tiling, depthSplit);
    // Pipelines are up to four turns deep, and some take two turns at a time.
    const std::string turnCount = turns <= 4 ? std::to_string(turns) : turns % 2 == 0 ? "even" : "odd";
    const std::int64_t tiles = Tiling{tiling.rows, tiling.columns}.workGroupsFor(product);
    CodePaths paths{{"partial work-group", tiles % tiling.tilesPerGroup != 0},
                    {"row tiles", product.matrixRows() > tiling.rows},
                    {"partial row tile", product.matrixRows() % tiling.rows != 0},
                    {"matrices", product.matrixRows() < product.rows},
                    {"column tiles", product.columns > tiling.columns},
                    {"partial column tile", product.columns % tiling.columns != 0},
                    {"groups", product.groups > 1},
                    {"channel steps", product.channels > stepChannels},
                    {"partial step", product.channels % stepChannels != 0},
                    {"shares", product.shares > 1},
                    {"uneven split", steps % (depthSplit * product.shares) != 0},
                    {"empty share", (product.shares - 1) * turns * depthSplit >= steps},
                    {turnCount + " turns", true}};
    return paths.add(pathsOfEpilogue(product))
        .add(pathsOfWindow(product.slidingWindow(), product.input.shape, product.convolvedShape()));
}

} // namespace

Product::Product(Operand image, const Window& sliding, int groupCount, std::vector<Operand> results)
    : input(std::move(image)), window(sliding), outputs(std::move(results)), rows(elementCount(outputs[0].shape, 0, 3)),
      groups(groupCount), channels(input.shape[3] / groups),
      columns((outputs[0].shape[3] + (outputs.size() > 1 ? outputs[1].shape[3] : 0)) / groups), taps(window.taps()),
      bias(static_cast<size_t>(groups) * columns) {}

Product& Product::finishingAs(const Task& task) {
    epilogue = task.epilogue;
    sides = task.sideInputs();
    return *this;
}

int Product::matrixRows() const {
    return computed && elementCount(computed->tensor.shape, 0, 2) > 1 ? outputs[0].shape[2] : rows;
}

Family familyOf(const std::string& prefix, const ProductKernel& kernel, Products (*productsOf)(const Job&)) {
    return {prefix + kernel.name,
            [=](const Job& job, const DeviceTraits& traits) {
                const Products products = productsOf(job);
                return products[0].pooling && !kernel.canPool ? std::vector<Configuration>()
                                                              : kernel.offer(products, traits);
            },
            [=](const Job& job, const Defines& tunables, const DeviceTraits& traits) {
                return Recipe{{kernel.launch(productsOf(job), tunables, traits)}};
            },
            kernel.version, kernel.hasOneLayout};
}

Family familyAround(const std::string& prefix, const ProductKernel& kernel,
                    std::vector<Configuration> (*offer)(const ProductKernel&, const Job&, const DeviceTraits&),
                    Recipe (*recipe)(const ProductKernel&, const Job&, const Defines&, const DeviceTraits&)) {
    return {prefix + kernel.name,
            [=](const Job& job, const DeviceTraits& traits) { return offer(kernel, job, traits); },
            [=](const Job& job, const Defines& tunables, const DeviceTraits& traits) {
                return recipe(kernel, job, tunables, traits);
            },
            kernel.version, kernel.hasOneLayout};
}

std::int64_t Tiling::workGroupsFor(const Product& product) const {
    const std::int64_t rowTiles =
        std::int64_t{divideRoundingUp(product.matrixRows(), rows)} * (product.rows / product.matrixRows());
    return divideRoundingUp<std::int64_t>(
        rowTiles * product.shares * product.groups * divideRoundingUp(product.columns, columns), tilesPerGroup);
}

Packing panelPacking(const Tiling& tiling) {
    Packing packing{"panels " + toText({tiling.stepChannels, tiling.columns})};
    packing.words = [tiling](const Product& product) {
        return static_cast<size_t>(product.groups) * roundUp(product.columns, tiling.columns) * product.taps *
               roundUp(product.channels, tiling.channelsPerStep(product));
    };
    packing.pack = [tiling](const Product& product, unsigned char* destination) {
        packPanels(product, tiling, reinterpret_cast<float*>(destination));
    };
    return packing;
}

DeviceData filterOf(const Weights& weights, const std::vector<float>& bias) {
    const size_t channels = bias.size();
    const size_t count = weights.size() + paddedBiasCount(channels);
    return dataOf(weights.derived("filter with " + digestOfValues(bias), count, [=] {
        const Floats byChannel = weights.values();
        const size_t taps = byChannel.size() / channels;
        std::vector<float> values(count);
        for (size_t index = 0; index < byChannel.size(); ++index)
            values[index] = byChannel[index % channels * taps + index / channels];
        std::copy(bias.begin(), bias.end(), &values[byChannel.size()]);
        return values;
    }));
}

Launch productLaunch(const Products& products, ProgramSource program, const Tiling& tiling, const Packing& packing) {
    Launch launch{std::move(program)};
    Defines& defines = launch.program.defines;
    std::vector<Problem> problems;
    ProblemStarts starts{};
    std::fill_n(starts.firstWorkGroups, MOST_PROBLEMS, std::numeric_limits<int>::max());
    const int depthSplit = std::max(defines["DEPTH_SPLIT"], 1);
    int biasOffset = 0;
    for (size_t number = 0; number < products.size(); ++number) {
        const Product& product = products[number];
        Problem& problem = problems.emplace_back(problemOf(product, tiling, depthSplit));
        problem.epilogue = epilogueOf(products, number, biasOffset);
        problem.firstWorkGroup = starts.firstWorkGroups[number] = static_cast<int>(launch.workGroups);
        launch.workGroups += tiling.workGroupsFor(product);
        launch.codePaths.add(pathsOf(product, tiling, depthSplit));
        launch.codePaths.add({{"problem " + std::to_string(number), true}});
        biasOffset += paddedBiasCount(product.bias.size());
    }

    const bool isBatched = problems.size() > 1;
    defines.add(epilogueDefines(products, defines["VECTOR"])).add(loaderDefines(products, defines["VECTOR"]));
    defines.add({{"BATCHED", isBatched}});
    const DeviceData weights = packedWeights(products, packing, problems);
    for (Problem& problem : problems)
        problem.epilogue.biasOffset += static_cast<int>(weights.bytes / sizeof(float));
    launch.arguments = {Arena(), Arena(), joined(weights, biasesOf(products))};
    if (const FusedDepthwise* depthwise = products[0].fusedDepthwise.get(); depthwise && !depthwise->takesMaximum)
        launch.arguments.emplace_back(filterOf(depthwise->weights, depthwise->bias));
    if (isBatched)
        launch.arguments.insert(launch.arguments.end(),
                                {tableOf(bytesOf(problems.data(), problems.size())), byValue(starts)});
    else
        launch.arguments.emplace_back(byValue(problems[0]));
    return launch;
}

Workload workloadOf(const Products& products, const Tiling& tiling, int depthSplit) {
    Workload workload;
    workload.workGroups = 0;
    for (const Product& product : products) {
        const auto workGroups = static_cast<double>(tiling.workGroupsFor(product));
        const double turns = turnsOf(product, tiling, depthSplit);
        workload.workGroups += workGroups;
        workload.meanTurns += workGroups * turns;
        workload.mostTurns = std::max(workload.mostTurns, turns);
    }
    workload.meanTurns /= workload.workGroups;
    return workload;
}

int fusedDepthwiseTaps(const Products& products) {
    return products[0].fusedDepthwise ? products[0].fusedDepthwise->window.taps() : 0;
}

int extraWeightLoads(const Products& products, int vector) {
    const Product& product = products[0];
    const bool isScattered =
        product.computed && !(product.computed->tensor.holdsVectorsAlong(2, vector) && product.columns % vector == 0);
    return isScattered ? vector - 1 : 0;
}

bool readsVectors(const Products& products, int width) {
    return std::all_of(products.begin(), products.end(), [width](const Product& product) {
        return product.input.holdsVectors(width) && product.channels % width == 0;
    });
}

std::optional<Products> inQuads(const Products& products) {
    Product first = products[0];
    if (readsVectors(products, 16 / first.input.elementBytes()))
        return products;
    if (products.size() > 1 || first.input.isHalf() || first.groups > 1 || first.computed || first.fusedDepthwise)
        return std::nullopt;
    first.isGathered = true;
    first.channels *= std::exchange(first.taps, 1);
    return Products{std::move(first)};
}

} // namespace cv::ocl4dnn_ext
